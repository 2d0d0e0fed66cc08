"""Who binds and who reads each name, from Python's own syntax tree."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

MAX_MENTIONS = 200  # following them all takes time in the square of this

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod")


class Position(NamedTuple):
    """Where a statement stands."""

    statement: ast.stmt
    block: list[ast.stmt]
    position: int
    outer: "Position | None"  # of the statement that holds the block

    def outwards(self) -> Iterator["Position"]:
        """This place and those around it, within one function or class."""
        place = self
        while True:
            yield place
            if place.outer is None or isinstance(place.outer.statement, Function | ast.ClassDef):
                return
            place = place.outer

    def is_within(self, statements: Container[ast.stmt]) -> bool:
        return any(outer.statement in statements for outer in self.outwards())

    @property
    def owner(self) -> "Position | None":
        """The function or class that the statement runs in."""
        return [*self.outwards()][-1].outer


class Mention(NamedTuple):
    node: ast.AST
    parent: ast.AST
    place: Position
    reads: bool  # `del x` and `x += 1` need a value too
    binds: bool
    deferred: bool  # in a nested function, class or generator, which may run at any time


def blocks_of(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody"):
        if block := getattr(statement, name, None):
            yield block
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield clause.body


def bound_name(node: ast.AST) -> str | None:
    """The name that `node` itself binds or unbinds."""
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
    """Each parameter's name, with its annotation."""
    return {
        each.arg: each.annotation for each in ast.iter_child_nodes(arguments) if isinstance(each, ast.arg)
    }


def target_names(target: ast.AST) -> set[str]:
    return {name for node in ast.walk(target) if (name := bound_name(node))}


class Scope:
    """One function's names, with every mention of them in it and in what it nests."""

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
        """Why this function's own statements do not tell all that happens to the variable."""
        if len(self.mentions[name]) > MAX_MENTIONS:
            return f"{name} is used too often to follow"
        if not self.is_local(name) or any(mention.deferred for mention in self.mentions[name]):
            return f"{name} is shared with another scope"
        return None

    def last_binding(self, name: str, place: Position) -> Mention | None:
        """The nearest assignment, loop or `with` that gives `name` a value on every way to `place`."""
        for mention in reversed(self.mentions[name][:MAX_MENTIONS]):
            giver = mention.place.statement
            if not mention.binds or mention.reads or isinstance(mention.parent, ast.NamedExpr):
                continue
            if isinstance(giver, ast.For | ast.With) and place.is_within(giver.body):
                return mention
            if isinstance(giver, ast.Assign | ast.AnnAssign) and giver.value:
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
    """Every name and attribute in `tree`."""
    return {
        node.id if isinstance(node, ast.Name) else node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute)
    }
