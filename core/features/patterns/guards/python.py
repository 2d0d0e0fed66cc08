"""Holds the checks that need Python's own syntax tree. Each gets the matched statements and its holes' code.

A requirement returns whether it is met. A guard returns its doubt, or None.
"""

import ast
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple, cast

from ....formats.text import one_line
from ..parsing.syntax import parse_python
from .plain import Plain
from .scopes import Mention, Module, Position, Scope, target_names, words_in

_PUBLIC = "outside a function, every variable stays visible to other code"
_MAX_LINES = 300  # a longer function is not followed, since each loop is checked against all the rest
_SUSPENDING = ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr
_STATIC_TESTS = re.compile(r"\b(?:TYPE_CHECKING|MYPY|version_info|sys\.platform)\b")
_SIZED_CALLS = frozenset({"range", "sorted", "list", "tuple", "enumerate", "zip", "map", "filter"})
_SIZED_DISPLAYS = ast.List | ast.Tuple | ast.Set | ast.ListComp | ast.GeneratorExp | ast.Constant


class Site(NamedTuple):
    """Holds the statements that a pattern matched."""

    module: Module
    places: list[Position]

    @property
    def scope(self) -> Scope | None:
        return self.module.scope_of(self.places[0])

    @property
    def loop_place(self) -> Position:
        return next(place for place in self.places if isinstance(place.statement, ast.For))

    @property
    def loop(self) -> ast.For:
        return cast("ast.For", self.loop_place.statement)

    @property
    def body(self) -> ast.Module:
        """Return the code that would run in the comprehension's own frame."""
        return ast.Module(self.loop.body, [])


def comprehensible(site: Site, result: str = "") -> bool:
    """Require that the loop can be written as a comprehension, and uses `result` only to add to it."""
    nodes, name = list(ast.walk(site.loop)), _name(result)
    suspends = any(isinstance(node, _SUSPENDING) or getattr(node, "is_async", 0) for node in nodes)
    targets = (part for node in nodes if isinstance(node, ast.For) for part in ast.walk(node.target))
    if suspends or any(isinstance(part, ast.Attribute | ast.Subscript) for part in targets):
        return False
    mentions = sum(isinstance(node, ast.Name) and node.id == name for node in nodes)
    return (not result or result.isidentifier()) and mentions == list(map(_receiver, nodes)).count(name)


def _receiver(node: ast.AST) -> str | None:
    """Return the variable that a statement such as `x.append(…)`, `x[…] = …` or `x += …` fills."""
    match node:
        case (
            ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            | ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name))])
            | ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=bool()))
            | ast.AugAssign(target=ast.Name(id=name))
        ):
            return name
        case _:
            return None


def loop_can_move(site: Site, result: str = "") -> str | None:
    """Guard that the loop's variables are its own, and only plain code runs from it to the end."""
    return own_variables(site, result) or _only_plain_code(site, cast("Scope", site.scope))


def own_variables(site: Site, result: str = "") -> str | None:
    """Guard that no other code sees the loop's variables, and no other scope sees its result."""
    if (scope := site.scope) is None:
        return _PUBLIC
    loops = [node for node in ast.walk(site.loop) if isinstance(node, ast.For)]
    targets = {name for loop in loops for name in target_names(loop.target)}
    assigned = {name for each in loops[-1].body for name in _assigned_in(each)} - {_name(result)}
    for name in sorted(filter(None, {*targets, *assigned, _name(result)})):
        if doubt := scope.hard_to_follow(name):
            return doubt
    if (assigned & targets) - target_names(loops[-1].target):
        return "the inner loop changes the outer one's variable"
    for name in sorted(targets | assigned):
        if name in scope.parameters or not all(_is_apart(name, each, site) for each in scope.mentions[name]):
            return f"{name} is used outside the loop"
    return None


def _assigned_in(tree: ast.AST) -> set[str]:
    targets = (target for node in ast.walk(tree) if isinstance(node, ast.Assign) for target in node.targets)
    return {name for target in targets for name in target_names(target)}


def _is_apart(name: str, mention: Mention, site: Site) -> bool:
    """Tell whether the mention sees only a value set in the same round of this loop, or by another loop."""
    scope = cast("Scope", site.scope)
    setter = scope.last_binding(name, mention.place) if mention.reads else mention
    if setter is None or mention.place.is_within([site.loop]):
        return setter is not None and setter.place.is_within([site.loop])
    other = setter.place.statement
    if not isinstance(other, ast.For) or site.loop_place.is_within([other]):
        return False
    # This loop frees the last item of an earlier one, and a comprehension would not.
    return other.lineno > site.loop.lineno or Plain(site.module, scope).is_container(other.iter)


def _only_plain_code(site: Site, scope: Scope) -> str | None:
    """Return a doubt unless the loop, and all that may run after it in the function, is plain."""
    if (scope.function.end_lineno or 0) - scope.function.lineno > _MAX_LINES:
        return "the function is too long to follow"
    if scope.is_wrapped:
        return "the function's decorator may compile it, or read its code"
    sources = [node.iter for node in ast.walk(site.loop) if isinstance(node, ast.For)]
    plain = Plain(site.module, scope, source_names=frozenset(words_in(site.loop.iter)))
    over_containers = all(map(plain.is_container, sources))
    inside = plain._replace(may_fail=True, may_use_objects=True)
    if node := inside.first_unproved([site.loop]):
        return f"{_quoted(node)} may act otherwise in a comprehension"
    if not over_containers and (node := inside._replace(may_fail=False).first_unproved([site.loop])):
        return f"if {_quoted(node)} fails, a comprehension keeps its source, which may hold a lock or a file"
    for method in site.module.special_methods:
        if not inside._replace(may_fail=False).are_plain([method]):
            return f"the loop may run {method.name}, which may act otherwise in a comprehension"
    for name in sorted(filter(scope.is_local, words_in(site.body))):
        reads = (each for each in scope.mentions[name] if each.reads and each.place.is_within([site.loop]))
        if not all(scope.surely_has_value(name, each.place) for each in reads):
            return f"{name} may have no value, for which a comprehension raises another error"
    onwards = dict.fromkeys(_run_afterwards(site))
    later = (name for name, each in scope.mentions.items() if each and each[0].place.is_within(onwards))
    own_names = frozenset(filter(scope.is_local, later)).difference(scope.parameters)
    outside = inside if over_containers else plain._replace(own_names=own_names)
    if node := outside.first_unproved(onwards, but=site.loop):
        return f"{_quoted(node)} may need the loop's last item or its variables, which a comprehension drops"
    return None


def _run_afterwards(site: Site) -> Iterator[ast.stmt]:
    """Yield the statements that may run after the loop, and each loop, `with` or `try` around it."""
    returns = isinstance(site.places[-1].statement, ast.Return)
    for step in site.loop_place.outwards():
        if not isinstance(step.statement, ast.If):
            yield step.statement
        if not returns:
            yield from step.block[step.position + 1 :]


def _quoted(node: ast.AST) -> str:
    return f"`{one_line(ast.unparse(node).splitlines()[0], 40)}`"


def first_value(site: Site, result: str) -> str | None:
    """Guard that the result has no earlier value, which would be freed after the loop and not before."""
    scope, name = cast("Scope", site.scope), _name(result)
    is_first = name not in scope.parameters and scope.mentions[name][0].place is site.places[0]
    return None if is_first else f"the earlier value of {result} would live longer"


def starts_as_list(site: Site, result: str) -> bool:
    """Require that `result` is a list, but not an empty one made just above, which other patterns cover."""
    loop = site.loop_place
    if not (start := site.scope and site.scope.last_binding(_name(result), loop)):
        return False
    is_just_above = start.place.block is loop.block and start.place.position == loop.position - 1
    match start.parent:
        case ast.Assign(value=ast.List([])) | ast.AnnAssign(value=ast.List([])) if is_just_above:
            return False
        case ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(value=value):
            is_call = isinstance(value, ast.Call) and ast.unparse(value.func) in ("list", "sorted")
            is_display = isinstance(value, ast.List | ast.ListComp)
            return is_display or (is_call and not builtin(site, "list", "sorted"))
        case _:
            return False


def unshared_list(site: Site, result: str) -> str | None:
    """Guard that the list has no other name or value, so that nothing can watch it grow."""
    scope, name = cast("Scope", site.scope), _name(result)
    start = scope.last_binding(name, site.loop_place)
    end = [*site.loop_place.outwards()][-1].statement.end_lineno or 0
    for mention in scope.mentions[name]:
        match mention.place.statement:
            case ast.Expr(ast.Call(func=method)) if method is mention.parent:
                continue
            case ast.AugAssign(op=ast.Add(), value=ast.List() | ast.ListComp()) if mention.binds:
                continue
            case statement if mention is start or isinstance(statement, ast.Return) or statement.lineno > end:
                continue
            case _:
                return f"{result} may have another name or value by now"
    return None


def unused_afterwards(site: Site, result: str) -> str | None:
    """Guard that only the matched code names the variable, and no `finally` runs after it."""
    scope, name = site.scope, _name(result)
    if scope is None:
        return _PUBLIC
    if doubt := scope.hard_to_follow(name):
        return doubt
    matched = [place.statement for place in site.places]
    *earlier, last = scope.mentions[name]
    are_within = all(each.place.is_within(matched) for each in earlier)
    are_set = are_within and all(scope.last_binding(name, each.place) for each in earlier if each.reads)
    if name in scope.parameters or not are_set or last.place is not site.places[-1]:
        return f"{result} is used elsewhere"
    around = (step.statement for step in site.places[-1].outwards())
    if any(isinstance(each, ast.Try | ast.TryStar) and each.finalbody for each in around):
        return f"the `finally` may look for {result}"
    return None


def no_stop_iteration(site: Site) -> str | None:
    """Guard against properties and this file's functions, whose StopIteration a generator changes."""
    called = {node.func for node in ast.walk(site.body) if isinstance(node, ast.Call)}
    for node in ast.walk(site.body):
        is_own = node in called and not words_in(node).isdisjoint(site.module.functions)
        if is_own or (isinstance(node, ast.Attribute) and node not in called):
            return f"a StopIteration from {_quoted(node)} would become a RuntimeError"
    return None


def tested_once(_site: Site, test: str) -> str | None:
    """Guard truth tests. An `if` tests each side of `and` and `or` once, but a value may be tested twice."""
    for node in ast.walk(parse_python(f"({test})")):
        for side in node.values[:-1] if isinstance(node, ast.BoolOp) else ():
            if not _is_a_test(side):
                return f"{_quoted(side)} would be asked twice whether it is true"
    return None


def _is_a_test(node: ast.expr) -> bool:
    """Tell whether the expression's form shows that it gives a bool."""
    match node:
        case ast.BoolOp(values=sides):
            return _is_a_test(sides[-1])
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in ("isinstance", "startswith", "endswith")
        case _:
            return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def builtin(site: Site, *names: str) -> str | None:
    """Guard that these names mean Python's built-ins here."""
    shadowed = (name for name in names if site.module.may_shadow(name, site.places[0]))
    return next((f"{name} may not be the built-in here" for name in shadowed), None)


def length_is_harmless(site: Site) -> str | None:
    """Guard against sources with methods of their own: `list(x)` and `+= x` call `x.__len__`."""
    match site.loop.iter:
        case ast.Call(func=ast.Name(id=name)) if name in _SIZED_CALLS:
            return builtin(site, name)
        case source:
            return None if isinstance(source, _SIZED_DISPLAYS) else "it would call the source's __len__"


def order_is_free(site: Site, key: str, value: str) -> str | None:
    """Guard the order of evaluation. An assignment evaluates the value first, a comprehension the key."""
    scope = site.scope

    def inert(node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            return scope is not None and scope.is_local(node.id)
        return isinstance(node, ast.Expr | ast.Constant | ast.Tuple | ast.List | ast.Load)

    if any(all(map(inert, ast.walk(parse_python(f"({side})").body[0]))) for side in (key, value)):
        return None
    return "the key would be worked out before the value, not after"


def decided_at_run_time(_site: Site, test: str) -> str | None:
    """Guard against tests such as `TYPE_CHECKING`, which type checkers follow only in an `if`."""
    return "type checkers follow this test only in an if statement" if _STATIC_TESTS.search(test) else None


def _name(spelled: str) -> str:
    """Return the name as Python compares it, after Unicode normalisation."""
    return unicodedata.normalize("NFKC", spelled)
