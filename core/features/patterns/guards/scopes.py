"""Works out from Python's own syntax tree where each statement stands, and who binds and reads each name."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

MAX_MENTIONS = 200  # a name with more is not followed, because that takes quadratic time
Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod")
# No operator, loop or built-in function calls these on a value that exists already.
_CALLED_OPENLY = frozenset({"__init__", "__post_init__", "__new__", "__call__", "__enter__", "__exit__"})


class Position(NamedTuple):
    """Says where a statement stands: in which block, at which index, and inside which statement."""

    statement: ast.stmt
    block: list[ast.stmt]
    position: int
    outer: "Position | None"  # of the statement that holds the block

    def outwards(self) -> Iterator["Position"]:
        """Yield this position, then those of the statements around it, up to its function or class."""
        yield self
        if self.outer and not isinstance(self.outer.statement, Function | ast.ClassDef):
            yield from self.outer.outwards()

    def is_within(self, statements: Container[ast.stmt]) -> bool:
        return any(outer.statement in statements for outer in self.outwards())

    @property
    def owner(self) -> "Position | None":
        """Return the position of the function or class that the statement runs in."""
        return [*self.outwards()][-1].outer


class Mention(NamedTuple):
    """Describes one place where a name is read or bound."""

    node: ast.AST
    parent: ast.AST
    place: Position
    reads: bool  # `del x` and `x += 1` need a value too
    binds: bool
    deferred: bool  # in a nested function, class or generator, which may run at any time


def _blocks_of(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody"):
        if block := getattr(statement, name, None):
            yield block
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield clause.body


def bound_name(node: ast.AST) -> str | None:
    """Return the name that `node` itself binds or unbinds, if any."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
        case _:
            return None


def parameters(arguments: ast.arguments) -> dict[str, ast.expr | None]:
    """Return each parameter's annotation, by its name."""
    listed = ast.iter_child_nodes(arguments)
    return {each.arg: each.annotation for each in listed if isinstance(each, ast.arg)}


def target_names(target: ast.AST) -> set[str]:
    return {name for node in ast.walk(target) if (name := bound_name(node))}


class Scope:
    """Holds one function's names, with every mention of them in it and in the scopes inside it."""

    def __init__(self, function: Function, places: dict[ast.stmt, Position]) -> None:
        self.function = function
        self.parameters = parameters(function.args)
        self.is_wrapped = any(ast.unparse(each) not in _PLAIN_DECORATORS for each in function.decorator_list)
        self.shared: set[str] = set()  # declared global or nonlocal, here or further in
        self.mentions: dict[str, list[Mention]] = defaultdict(list)
        self._places = places
        for statement in function.body:
            self._visit(statement, function, places[statement], frozenset(), deferred=False)

    def is_local(self, name: str) -> bool:
        bound = name in self.parameters or any(m.binds and not m.deferred for m in self.mentions[name])
        return bound and name not in self.shared

    def hard_to_follow(self, name: str) -> str | None:
        """Return why the variable cannot be followed through this function alone, or None if it can."""
        if len(self.mentions[name]) > MAX_MENTIONS:
            return f"{name} is used too often to follow"
        if not self.is_local(name) or any(mention.deferred for mention in self.mentions[name]):
            return f"{name} is shared with another scope"
        return None

    def last_binding(self, name: str, place: Position) -> Mention | None:
        """Return the nearest assignment, loop or `with` that sets `name` on every path to `place`."""
        for mention in reversed(self.mentions[name][:MAX_MENTIONS]):
            setter = mention.place.statement
            if not mention.binds or mention.reads or isinstance(mention.parent, ast.NamedExpr):
                continue
            if isinstance(setter, ast.For | ast.With) and place.is_within(setter.body):
                return mention
            if isinstance(setter, ast.Assign | ast.AnnAssign) and setter.value:
                steps = (step for step in place.outwards() if step.block is mention.place.block)
                if any(mention.place.position < step.position for step in steps):
                    return mention
        return None

    def surely_has_value(self, name: str, place: Position) -> bool:
        unbound = any(
            isinstance(each.node, ast.ExceptHandler) or isinstance(each.place.statement, ast.Delete)
            for each in self.mentions[name]
        )
        return not unbound and (name in self.parameters or self.last_binding(name, place) is not None)

    def _visit(
        self, node: ast.AST, parent: ast.AST, place: Position, hidden: frozenset[str], deferred: bool
    ) -> None:
        """Record the mentions in `node`. The names in `hidden` belong to a scope further in."""
        if isinstance(node, ast.stmt) and not deferred:
            place = self._places[node]
        if isinstance(node, ast.Global | ast.Nonlocal):
            self.shared.update(node.names)
        name = node.id if isinstance(node, ast.Name) else bound_name(node)
        if name and name not in hidden:
            augmented = isinstance(parent, ast.AugAssign) and parent.target is node
            reads = isinstance(node, ast.Name) and (augmented or not isinstance(node.ctx, ast.Store))
            self.mentions[name].append(Mention(node, parent, place, reads, bool(bound_name(node)), deferred))
        if isinstance(node, Comprehension):
            self._visit_comprehension(node, place, hidden, deferred)
            return
        nests = isinstance(node, Function | ast.Lambda | ast.ClassDef) or type(node).__name__ == "TypeAlias"
        own = hidden.union(parameters(node.args)) if isinstance(node, Function | ast.Lambda) else hidden
        for child in ast.iter_child_nodes(node):
            in_body = isinstance(child, ast.stmt) or (isinstance(node, ast.Lambda) and child is node.body)
            self._visit(child, node, place, own if in_body else hidden, deferred or nests)

    def _visit_comprehension(
        self, node: Comprehension, place: Position, hidden: frozenset[str], deferred: bool
    ) -> None:
        first = node.generators[0]
        self._visit(first.iter, first, place, hidden, deferred)  # the one part that runs outside
        inside = hidden.union(*(target_names(clause.target) for clause in node.generators))
        for child in ast.iter_child_nodes(node):
            for part in (first.target, *first.ifs) if child is first else (child,):
                self._visit(part, node, place, inside, deferred or isinstance(node, ast.GeneratorExp))


def words_in(tree: ast.AST) -> set[str]:
    """Return every name and attribute in `tree`."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


class Module:
    """Holds what the guards need to know about a whole Python file."""

    def __init__(self, text: str, tree: ast.Module) -> None:
        self._text = text
        self._tree = tree
        self.functions: dict[str, list[Function]] = {}  # by name, with methods and nested ones
        self.places: dict[ast.stmt, Position] = {}
        self.starting_at: dict[int, Position] = {}  # the first statement on each line
        self.scope_for = cache(partial(Scope, places=self.places))
        self._index(self._tree, None)

    def _index(self, holder: ast.AST, outer: Position | None) -> None:
        for block in _blocks_of(holder):
            for position, statement in enumerate(block):
                place = self.places[statement] = Position(statement, block, position, outer)
                self.starting_at.setdefault(statement.lineno, place)
                if isinstance(statement, Function):
                    self.functions.setdefault(statement.name, []).append(statement)
                self._index(statement, place)

    def scope_of(self, place: Position) -> Scope | None:
        """Return the scope of the function at `place`, or None at the top level and in a class body."""
        function = place.owner and place.owner.statement
        return self.scope_for(function) if isinstance(function, Function) else None

    @cached_property
    def special_methods(self) -> list[Function]:
        """Return the methods that may run with no call in sight, such as `__iter__` and `__del__`."""
        names = (name for name in self.functions if re.fullmatch(r"__\w+__", name))
        return [each for name in names if name not in _CALLED_OPENLY for each in self.functions[name]]

    def function_called(self, name: str, scope: Scope) -> Function | None:
        """Return the top-level function of this name, if the name can mean nothing else in `scope`."""
        if self.may_shadow(name, self.places[scope.function.body[0]], expected=1):
            return None
        return next((each for each in self.functions.get(name, ()) if not self.places[each].outer), None)

    def may_shadow(self, name: str, place: Position, expected: int = 0) -> bool:
        """Tell whether a scope around `place` may bind `name`, beyond `expected` times at the top level."""
        if self._global_names[name] > expected or self._global_names["*"]:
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
        """Count how often each global name is bound. A count for `*` means that any name may be."""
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
