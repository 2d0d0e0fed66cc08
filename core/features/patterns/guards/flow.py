"""Which values can reach which reads. Every answer errs towards "it might"."""

import ast
from collections.abc import Callable, Sequence

from .scopes import MAX_MENTIONS, Loop, Mention, Position, Scope, target_names

# Calls that look at a list without keeping it.
_GLANCES = frozenset(
    {"len", "bool", "tuple", "list", "set", "sorted", "sum", "min", "max", "any", "all", "str"}
)


def within(place: Position, statements: Sequence[ast.stmt]) -> bool:
    return any(outer.statement in statements for outer in place.outwards())


def assigns(node: ast.AST, name: str) -> bool:
    """Whether `name` surely has a new value once the statement, or the target in one, is through."""
    match node:
        case ast.Assign(targets=targets) | ast.Tuple(elts=targets) | ast.List(elts=targets):
            return any(assigns(target, name) for target in targets)
        case ast.AnnAssign(target=target, value=ast.expr()):
            return assigns(target, name)
        case _:
            return isinstance(node, ast.Name) and node.id == name


def last_assignment(name: str, place: Position, scope: Scope) -> Position | None:
    """The nearest statement that binds `name` on every way to `place`: an assignment, or a loop around it."""
    if len(scope.mentions[name]) > MAX_MENTIONS:
        return None
    for step in place.outwards():
        earlier = [
            mention.place
            for mention in scope.mentions[name]
            if mention.place.block is step.block and mention.place.position < step.position
            if assigns(mention.place.statement, name)
        ]
        if earlier:
            return earlier[-1]
        loop = step.outer and step.outer.statement
        if (
            isinstance(loop, ast.For | ast.AsyncFor)
            and step.block is loop.body
            and name in target_names(loop.target)
        ):
            return step.outer
    return None


def outlives(name: str, loop: Position, scope: Scope) -> bool:
    """Whether a value that the loop gives to `name` may be read other than later in the same round."""
    return any(mention.reads and _may_see(name, mention, loop, scope) for mention in scope.mentions[name])


def _may_see(name: str, read: Mention, loop: Position, scope: Scope) -> bool:
    source = last_assignment(name, read.place, scope)
    inside = within(read.place, [loop.statement])
    if inside and read.place is not loop:
        return source is None or not within(source, [loop.statement])
    if source is None and name not in scope.parameters:
        return True  # if the loop held its only binding, it would now be looked up as a global
    start = source.statement.lineno if source else scope.function.lineno
    stop = loop.statement.lineno
    if source is loop or (start < stop and getattr(read.node, "lineno", stop) >= stop and not inside):
        return True  # the loop lies between the binding and the read
    # Otherwise only an outer loop can come round to the read again, without passing the binding.
    around_read = [step.statement for step in read.place.outwards()]
    return any(
        isinstance(step.statement, Loop)
        and step.statement in around_read
        and not (source and within(source, [step.statement]))
        for step in loop.outwards()
        if step is not loop
    )


def seen_after_failure(name: str, start: Position, scope: Scope) -> bool:
    """Whether an exception after `start` can be survived by code that then reads `name`."""
    return any(
        mention.reads and last_assignment(name, mention.place, scope) is not start
        for mention in scope.mentions[name]
    ) and any(map(_catches, start.outwards()))


def catcher_between(start: Position, loop: Position) -> bool:
    """Whether a `try` or `with` lies around `loop` but not around `start`."""
    return any(_catches(step) and not within(start, [step.statement]) for step in loop.outwards())


def _catches(place: Position) -> bool:
    return isinstance(place.statement, ast.Try | ast.TryStar | ast.With | ast.AsyncWith)


def mentions_between(name: str, start: Position, loop: Position, scope: Scope) -> list[Mention]:
    """The mentions that may run after `start` and before `loop`, also by way of an outer loop."""
    repeats = [
        step.statement
        for step in loop.outwards()
        if isinstance(step.statement, Loop) and not within(start, [step.statement])
    ]
    return [
        mention
        for mention in scope.mentions[name]
        if mention.place is not start
        if start.statement.lineno <= mention.place.statement.lineno < loop.statement.lineno
        or within(mention.place, repeats)
    ]


def keeps_list_private(mention: Mention, is_builtin: Callable[[str], bool]) -> bool:
    """Whether the name is still the only way to the same list after this mention of it."""
    match mention.parent:
        case ast.AugAssign(op=ast.Add(), value=value) if mention.binds:
            return isinstance(value, ast.List | ast.ListComp | ast.Tuple)  # others may answer with __radd__
        case _ if mention.binds:
            return False
        case ast.Attribute(attr=method) as attribute:  # called on the spot, not kept as a bound method
            calls = (node.func for node in ast.walk(mention.place.statement) if isinstance(node, ast.Call))
            return not method.startswith("_") and attribute in calls
        case ast.Subscript(value=value):
            return value is mention.node
        case ast.Call(func=ast.Name(id=callee)):
            return callee in _GLANCES and is_builtin(callee)
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="join")):
            return True
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
            return container is mention.node
        case ast.If() | ast.While() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Return():  # the caller has it only once this function is over
            return not any(map(_catches, mention.place.outwards()))
        case _:
            return False
