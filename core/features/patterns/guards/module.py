"""What the guards need to know about a whole Python file."""

import ast
import re
from collections import defaultdict
from collections.abc import Set
from functools import cache, cached_property, partial

from .effects import FRAME_WORDS, Effect
from .iterables import Iterables
from .scopes import Function, Position, Scope, blocks_of, bound_name, target_names, words_in

_WORD = re.compile(r"\w+")
_USED = re.compile(r"\b\w++(?=\s*[(),])")  # called, or handed to a call


class Module:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self._text = text
        self._tree = tree
        self._culprits: dict[Effect, set[str]] = {}
        self.places: dict[ast.stmt, Position] = {}
        self.starting_at: dict[int, Position] = {}  # the first statement on each line
        self._scope = cache(partial(Scope, places=self.places))
        self._index(self._tree, None)

    def _index(self, holder: ast.AST, outer: Position | None) -> None:
        for block in blocks_of(holder):
            for position, statement in enumerate(block):
                place = self.places[statement] = Position(statement, block, position, outer)
                self.starting_at.setdefault(statement.lineno, place)
                self._index(statement, place)

    def scope_of(self, place: Position) -> Scope | None:
        """None at the top of the file and in a class body, where every name is public."""
        function = place.owner and place.owner.statement
        return self._scope(function) if isinstance(function, Function) else None

    def may_shadow(self, builtin: str, place: Position) -> bool:
        if builtin in self._global_names or "*" in self._global_names:
            return True
        if self.scope_of(place) is None and place.owner and builtin in target_names(place.owner.statement):
            return True  # a name of the class
        inner: Position | None = place
        while inner is not None:
            scope = self.scope_of(inner)
            if scope and (builtin in scope.parameters or any(m.binds for m in scope.mentions[builtin])):
                return True
            inner = inner.owner
        return False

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
    def iterables(self) -> Iterables:
        return Iterables([statement for statement in self.places if isinstance(statement, Function)])

    @cached_property
    def steps_iterators(self) -> bool:
        return re.search(r"StopIteration|\bnext\(|__next__", self._text) is not None

    def reaches(self, words: Set[str], effect: Effect) -> bool:
        """Whether one of `words` names a function of this file that has the effect, or leads to one."""
        if effect not in self._culprits:
            self._culprits[effect] = self._with_callers(effect) if effect.hint.search(self._text) else set()
        return not self._culprits[effect].isdisjoint(words)

    def _with_callers(self, effect: Effect) -> set[str]:
        pending = [
            name
            for statement, names, text in self._definitions
            if effect.hint.search(text) and effect.shows_in(statement)
            for name in names
        ]
        found: set[str] = set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self._users.get(name, ())
        return found

    @cached_property
    def _definitions(self) -> list[tuple[ast.stmt, set[str], str]]:
        """Each with the names that reach it, and its text."""
        lines = self._text.split("\n")
        named = ((statement, _callable_names(statement, place)) for statement, place in self.places.items())
        return [(s, names, "\n".join(lines[s.lineno - 1 : s.end_lineno])) for s, names in named if names]

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each word, the functions that call it and the aliases that stand for it."""
        users: dict[str, set[str]] = defaultdict(set)
        for statement, names, text in self._definitions:
            # Reading the text is ten times quicker than walking the tree, and errs on the safe side.
            for word in set((_USED if isinstance(statement, Function) else _WORD).findall(text)):
                users[word] |= names
        return users


def _callable_names(statement: ast.stmt, place: Position) -> set[str]:
    """The names by which the function or alias that `statement` defines may be reached."""
    if isinstance(statement, Function):
        owner = place.owner and place.owner.statement
        special = statement.name in ("__init__", "__new__", "__call__")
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
