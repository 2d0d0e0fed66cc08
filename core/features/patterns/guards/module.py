"""What the guards need to know about a whole Python file."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Set
from functools import cached_property

from .effects import FRAME_WORDS, Effect
from .scopes import Function, Place, Scope, blocks_of, bound_name, words_in

_WORD = re.compile(r"\w+")
_USED = re.compile(r"\b\w++(?=\s*[(),])")  # called, or handed to a call


class Module:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self._text = text
        self._tree = tree
        self._culprits: dict[Effect, set[str]] = {}
        self._scopes: dict[Function, Scope] = {}
        self.places: dict[ast.stmt, Place] = {}
        self.starting_at: dict[int, Place] = {}  # the first statement on each line
        self._index(self._tree, None)

    def _index(self, holder: ast.AST, outer: Place | None) -> None:
        for block in blocks_of(holder):
            for position, statement in enumerate(block):
                place = self.places[statement] = Place(statement, block, position, outer)
                self.starting_at.setdefault(statement.lineno, place)
                self._index(statement, place)

    def scope_of(self, place: Place) -> Scope | None:
        """None at the top of the file and in a class body, where every name is public."""
        owner = place.owner
        if owner is None or not isinstance(function := owner.statement, Function):
            return None
        if function not in self._scopes:
            self._scopes[function] = Scope(function, self.places)
        return self._scopes[function]

    def may_shadow(self, builtin: str, place: Place) -> bool:
        if builtin in self._global_names or "*" in self._global_names:
            return True
        inner: Place | None = place
        while inner is not None:
            scope = self.scope_of(inner)
            if scope and (builtin in scope.parameters or any(m.binds for m in scope.mentions[builtin])):
                return True
            if scope is None and inner is place and builtin in self._names_beside(place):
                return True
            inner = inner.owner
        return False

    def _names_beside(self, place: Place) -> set[str | None]:
        return {bound_name(node) for node in ast.walk(place.owner.statement)} if place.owner else set()

    @cached_property
    def _global_names(self) -> set[str]:
        names = set(re.findall(r"""(?:builtins_*\.|(?:globals\(\)|builtins__)\[["'])(\w+)""", self._text))
        names.update(
            name for statement in self.places if isinstance(statement, ast.Global) for name in statement.names
        )
        pending: list[ast.AST] = [self._tree]
        while pending:
            node = pending.pop()
            if name := bound_name(node):
                names.add(name)
            if not isinstance(node, Function | ast.ClassDef):
                pending += ast.iter_child_nodes(node)
        return names

    @cached_property
    def steps_iterators(self) -> bool:
        return re.search(r"StopIteration|\bnext\(|__next__", self._text) is not None

    def reaches(self, words: Set[str], effect: Effect) -> bool:
        """Whether one of `words` names a function of this file that has the effect, or leads to one."""
        if effect not in self._culprits:
            lines = [
                number for number, line in enumerate(self._text.split("\n"), 1) if effect.hint.search(line)
            ]
            self._culprits[effect] = self._with_callers(effect, lines) if lines else set()
        return not self._culprits[effect].isdisjoint(words)

    def _with_callers(self, effect: Effect, hinted_lines: list[int]) -> set[str]:
        pending = [
            name
            for statement, names in self._definitions
            if bisect_left(hinted_lines, statement.lineno)
            < bisect_right(hinted_lines, statement.end_lineno or 0)
            if effect.shows_in(statement)
            for name in names
        ]
        found: set[str] = set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._users.get(name, ())
        return found

    @cached_property
    def _definitions(self) -> list[tuple[ast.stmt, set[str]]]:
        named = ((statement, _callable_names(statement, place)) for statement, place in self.places.items())
        return [(statement, names) for statement, names in named if names]

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each word, the functions that call it and the aliases that stand for it."""
        lines = self._text.split("\n")
        users: dict[str, set[str]] = defaultdict(set)
        for statement, names in self._definitions:
            text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
            # Reading the text is ten times quicker than walking the tree, and errs on the safe side.
            for word in set((_USED if isinstance(statement, Function) else _WORD).findall(text)):
                users[word] |= names
        return users


def _callable_names(statement: ast.stmt, place: Place) -> set[str]:
    """The names by which the function or alias that `statement` defines may be reached."""
    if isinstance(statement, Function):
        owner = place.owner and place.owner.statement
        special = isinstance(owner, ast.ClassDef) and statement.name in ("__init__", "__new__", "__call__")
        return (
            {statement.name, owner.name} if special and isinstance(owner, ast.ClassDef) else {statement.name}
        )
    if isinstance(statement, ast.Assign) and isinstance(
        statement.value, ast.Lambda | ast.Name | ast.Attribute
    ):
        return {word for target in statement.targets for word in words_in(target)} - {"self"}
    if isinstance(statement, ast.ImportFrom):
        return {alias.asname for alias in statement.names if alias.asname and alias.name in FRAME_WORDS}
    return set()
