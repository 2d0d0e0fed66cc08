"""What the guards need to know about a whole Python file."""

import ast
import re
from collections import Counter
from functools import cache, cached_property, partial

from .scopes import Function, Position, Scope, blocks_of, bound_name, target_names

# No operator, loop or built-in function calls these on a value that exists already.
_CALLED_OPENLY = frozenset({"__init__", "__post_init__", "__new__", "__call__", "__enter__", "__exit__"})


class Module:
    def __init__(self, text: str, tree: ast.Module) -> None:
        self._text = text
        self._tree = tree
        self.functions: dict[str, list[Function]] = {}  # by name, with methods and nested ones
        self.places: dict[ast.stmt, Position] = {}
        self.starting_at: dict[int, Position] = {}  # the first statement on each line
        self.scope_for = cache(partial(Scope, places=self.places))
        self._index(self._tree, None)

    def _index(self, holder: ast.AST, outer: Position | None) -> None:
        for block in blocks_of(holder):
            for position, statement in enumerate(block):
                place = self.places[statement] = Position(statement, block, position, outer)
                self.starting_at.setdefault(statement.lineno, place)
                if isinstance(statement, Function):
                    self.functions.setdefault(statement.name, []).append(statement)
                self._index(statement, place)

    def scope_of(self, place: Position) -> Scope | None:
        """None at the top of the file and in a class body, where every name is public."""
        function = place.owner and place.owner.statement
        return self.scope_for(function) if isinstance(function, Function) else None

    @cached_property
    def special_methods(self) -> list[Function]:
        """The methods that may run with no call in sight, such as `__iter__` and `__del__`."""
        names = (name for name in self.functions if re.fullmatch(r"__\w+__", name))
        return [each for name in names if name not in _CALLED_OPENLY for each in self.functions[name]]

    def function_called(self, name: str, scope: Scope) -> Function | None:
        """The function at the top of this file, if `name` can mean nothing else in `scope`."""
        if self._may_be_bound(name, self.places[scope.function.body[0]], times=2):
            return None
        return next((each for each in self.functions.get(name, ()) if not self.places[each].outer), None)

    def may_shadow(self, builtin: str, place: Position) -> bool:
        return self._may_be_bound(builtin, place, times=1)

    def _may_be_bound(self, name: str, place: Position, times: int) -> bool:
        """Whether the top of the file may bind `name` that often, or a scope around `place` binds it."""
        if self._global_names[name] >= times or self._global_names["*"]:
            return True
        if self.scope_of(place) is None and place.owner and name in target_names(place.owner.statement):
            return True  # a name of the class
        inner: Position | None = place
        while inner is not None:
            scope = self.scope_of(inner)
            if scope and (name in scope.parameters or any(m.binds for m in scope.mentions[name])):
                return True
            inner = inner.owner
        return False

    @cached_property
    def _global_names(self) -> Counter[str]:
        """How often each global name is bound. With `*`, any name may be."""
        names = Counter(name for each in self.places if isinstance(each, ast.Global) for name in each.names)
        names["*"] = bool(re.search(r"builtins|globals(?:\(|__)|sys\.modules|\bexec\(", self._text))
        pending: list[ast.AST] = [self._tree]
        while pending:
            node = pending.pop()
            if name := bound_name(node):
                names[name] += 1
            if not isinstance(node, Function | ast.ClassDef):
                pending += ast.iter_child_nodes(node)
        return names
