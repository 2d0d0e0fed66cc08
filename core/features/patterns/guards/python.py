"""Holds the checks that need Python's own syntax tree. Each gets the matched statements and its holes' code.

A requirement returns whether it is met. A guard returns its doubt, or None.

The guards see one file. They rely on values that fit their annotations and their use, and on built-ins that
nothing has patched. As with any edit, line numbers and tracebacks change.
"""

import ast
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from ....formats.text import one_line
from ..parsing.syntax import parse_python
from .plain import CONTAINER_TYPES, SIMPLE_TYPES, Plain
from .site import Function, Site, bound_in, names_in, nodes_in

_PUBLIC = "outside a function, every variable stays visible to other code"
_MAX_LINES = 300  # a longer function is not followed, since each loop is checked against all the rest
_SUSPENDING = ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr
_UNBINDING = ast.Global | ast.Nonlocal | ast.Delete | ast.ExceptHandler
_INERT = ast.Expr | ast.Name | ast.Constant | ast.Tuple | ast.List | ast.Load
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod")
# No operator, loop or built-in function calls these on a value that exists already.
_CALLED_OPENLY = {"__init__", "__post_init__", "__new__", "__call__", "__enter__", "__exit__"}
_STATIC_TESTS = re.compile(r"\b(?:TYPE_CHECKING|MYPY|version_info|sys\.platform)\b")


def comprehensible(site: Site, result: str = "") -> bool:
    """Require that the loop can be written as a comprehension, and uses `result` only to add to it."""
    nodes = nodes_in(site.loop)
    suspends = any(isinstance(node, _SUSPENDING) or getattr(node, "is_async", 0) for node in nodes)
    targets = nodes_in(*(node.target for node in nodes if isinstance(node, ast.For)))
    if suspends or any(isinstance(part, ast.Attribute | ast.Subscript) for part in targets):
        return False
    return (not result or result.isidentifier()) and not _other_uses(_name(result), site.loop)


def _other_uses(name: str, *trees: ast.AST) -> int:
    """Count how often the variable is spelled, apart from the statements that only fill it."""
    return names_in(*trees).count(name) - sum(_receiver(node) == name for node in nodes_in(*trees))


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


def _settings(*statements: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Yield each variable that one of these assignments or `with` statements sets, with its value."""
    for statement in statements:
        match statement:
            case (
                ast.Assign([ast.Name(name)], value)
                | ast.AnnAssign(ast.Name(name), value=ast.expr() as value)
                | ast.With([ast.withitem(value, ast.Name(name))])
            ):
                yield name, value
            case _:
                pass


def starts_as_list(site: Site, result: str) -> bool:
    """Require that `result` is a list, but not an empty one made just above, which other patterns cover."""
    for distance, statement in enumerate(site.earlier() if site.function else ()):
        if value := dict(_settings(statement)).get(_name(result)):
            is_covered = site.start and not distance and ast.unparse(value) == "[]"
            return not is_covered and isinstance(value, ast.List | ast.ListComp)
    return False


def own_variables(site: Site, result: str = "") -> str | None:
    """Guard that no other code names the loop's variables, and that none is carried to the next round."""
    if site.function is None:
        return _PUBLIC
    loop, nodes = site.loop, nodes_in(site.loop)
    innermost = [node for node in nodes if isinstance(node, ast.For)][-1]
    for name in sorted(set(bound_in(loop)) - {_name(result)}):
        inside = names_in(loop.target, *loop.body).count(name)
        if inside < len(site.lines_naming(name)):
            return f"{name} is used outside the loop"
        if name in dict(_settings(*nodes)) and inside > 2 and name not in names_in(innermost.target):
            return f"{name} may be carried to the next round"
    return None


def loop_can_move(site: Site, result: str = "") -> str | None:
    """Guard that the loop's variables and result are its own, and only plain code runs from it to the end."""
    if (doubt := own_variables(site, result)) or not (function := site.function):
        return doubt
    if (function.end_lineno or 0) - function.lineno > _MAX_LINES:
        return "the function is too long to follow"
    if result and sum(line < site.loop.lineno for line in site.lines_naming(_name(result))) != 1:
        return f"{result} may have another name or an earlier value"
    if any(ast.unparse(each) not in _PLAIN_DECORATORS for each in function.decorator_list):
        return "the function's decorator may compile it, or read its code"
    if special := sorted(name for name in site.module.functions - _CALLED_OPENLY if name.endswith("__")):
        return f"the loop may run {special[0]}, which may act otherwise in a comprehension"
    if node := next((node for node in ast.walk(function) if isinstance(node, _UNBINDING)), None):
        return f"{_quoted(node)} makes the function's variables hard to follow"
    return _only_plain_code(site, function, _name(result))


def _only_plain_code(site: Site, function: Function, result: str) -> str | None:
    """Return a doubt unless the loop, and all that may run after it in the function, is plain."""
    loop, types, bindings = site.loop, _parameter_types(function), Counter(bound_in(function))
    around = [each.statements[0] for each in site.around]
    values = dict(_settings(*site.earlier(), *around, site.statements[0]))
    variables = {*types, *values, *bound_in(loop)}  # these are sure to have a value in the loop
    if unset := sorted((bindings.keys() & names_in(loop)) - variables):
        return f"{unset[0]} may have no value, for which a comprehension raises another error"

    # The loop may fail or reach outside only if it runs over built-in containers.
    inside = Plain(site.module, result, variables, set(), may_fail=True, may_use_objects=True)
    declared = (name for name in types if types[name] in CONTAINER_TYPES)
    made = (name for name in values if inside.makes_container(values[name]))
    inside.containers.update(name for name in (*declared, *made) if bindings[name] == 1)
    if node := inside.first_unproved([loop]):
        return f"{_quoted(node)} may act otherwise in a comprehension"
    sources = [node.iter for node in ast.walk(loop) if isinstance(node, ast.For)]
    over_containers = all(map(inside.is_container, sources))
    if not over_containers and (node := inside._replace(may_fail=False).first_unproved([loop])):
        return f"if {_quoted(node)} fails, a comprehension keeps its source, which may hold a lock or a file"

    # Only an `if` may stand around it, or a `with` that opens files.
    for holder in around:
        managers = [each.context_expr for each in holder.items] if isinstance(holder, ast.With) else []
        opens_files = managers and all(inside.calls(each, {"open"}) for each in managers)
        if not (isinstance(holder, ast.If) or (opens_files and over_containers)):
            return f"{_quoted(holder)} may see the loop's variables, or its result half filled"

    # After a loop over an unknown source, code may use only values that cannot depend on its last item.
    assigned = dict(_settings(*ast.walk(function)))
    later = (name for name in assigned if min(site.lines_naming(name)) >= loop.lineno)
    own = {result, *later, *names_in(loop.iter), *(name for name in types if types[name] in SIMPLE_TYPES)}
    outside = inside if over_containers else Plain(site.module, result, own, inside.containers)
    if node := outside.first_unproved(site.later()):
        return f"{_quoted(node)} may need the loop's last item or its variables, which a comprehension drops"
    return None


def _parameter_types(function: Function) -> dict[str, str | None]:
    """Return each parameter's annotation without its arguments, such as `list` for `list[str]`."""
    listed = (each for each in ast.iter_child_nodes(function.args) if isinstance(each, ast.arg))
    return {each.arg: each.annotation and ast.unparse(each.annotation).partition("[")[0] for each in listed}


def _quoted(node: ast.AST) -> str:
    return f"`{one_line(ast.unparse(node).splitlines()[0], 40)}`"


def unused_afterwards(site: Site, result: str) -> str | None:
    """Guard that only the final `return` reads the variable, and no `finally` runs after it."""
    if site.function is None:
        return _PUBLIC
    name, not_filling = _name(result), [each for each in nodes_in(*site.statements) if not _receiver(each)]
    assignments = sum(target == name for target, _ in _settings(*not_filling))
    is_named_elsewhere = names_in(*site.statements).count(name) < len(site.lines_naming(name))
    if is_named_elsewhere or _other_uses(name, *site.statements) > assignments + 1:
        return f"{result} is used elsewhere"
    if any(getattr(each.statements[0], "finalbody", None) for each in (site, *site.around)):
        return f"the `finally` may look for {result}"
    return None


def no_stop_iteration(site: Site) -> str | None:
    """Guard against properties, whose StopIteration a generator changes."""
    nodes = nodes_in(*site.loop.body)
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    read = (node for node in nodes if isinstance(node, ast.Attribute) and node not in called)
    return next((f"a StopIteration from {_quoted(node)} would become a RuntimeError" for node in read), None)


def tested_once(_site: Site, test: str) -> str | None:
    """Guard truth tests. An `if` tests each side of `and` and `or` once, but a value may be tested twice."""
    chains = (node for node in ast.walk(parse_python(f"({test})")) if isinstance(node, ast.BoolOp))
    for side in (side for chain in chains for side in chain.values[:-1]):
        if not isinstance(side, ast.Compare) and not isinstance(getattr(side, "op", None), ast.Not):
            return f"{_quoted(side)} would be asked twice whether it is true"
    return None


def builtin(site: Site, name: str) -> str | None:
    """Guard that a function which the rewrite relies on, such as `any`, is the built-in one."""
    return None if site.module.is_builtin(name) else f"{name} may not be the built-in here"


def length_is_harmless(site: Site) -> str | None:
    """Guard against sources with methods of their own: `list(x)` and `+= x` call `x.__len__`."""
    is_builtin = Plain(site.module, "", set(), set()).is_container(site.loop.iter)
    return None if is_builtin else "it would call the source's __len__"


def order_is_free(site: Site, key: str, value: str) -> str | None:
    """Guard the order of evaluation. An assignment evaluates the value first, a comprehension the key."""
    targets = names_in(site.loop.target)
    for side in (key, value):
        nodes = ast.walk(tree := parse_python(f"({side})").body[0])
        if set(names_in(tree)) <= set(targets) and all(isinstance(node, _INERT) for node in nodes):
            return None
    return "the key would be worked out before the value, not after"


def lint_objection(site: Site, after: str) -> str:
    """Return why ruff's C4 or SIM rules might reject `after` here, or "". Tests compare this with ruff."""
    new, outer = parse_python(after).body[0], site.around and site.around[0].statements[0]
    if isinstance(outer, ast.If) and isinstance(new, ast.Assign) and site.block == site.statements:
        other = outer.orelse if site.block is outer.body else outer.body
        if len(other) == 1 and isinstance(other[0], ast.Assign) and _same(new.targets[0], *other[0].targets):
            return "a linter may object to the if/else that is left"
    needless = next(filter(_is_needless, ast.walk(new)), None)
    return f"a linter may object to {_quoted(needless)}" if needless else ""


def _is_needless(node: ast.AST) -> bool:
    """Tell whether the expression has a plainer form, such as `list(xs)` for `[x for x in xs]`."""
    match node:
        case ast.ListComp(item, [loop]) | ast.SetComp(item, [loop]) if not loop.ifs:
            return _same(item, loop.target)
        case ast.DictComp(key, value, [ast.comprehension(target, ifs=[])]):
            fits_fromkeys = _same(key, target) and set(names_in(value)).isdisjoint(names_in(target))
            return fits_fromkeys or _same(ast.Tuple([key, value]), target)
        case ast.Call(ast.Name("list" | "set" | "dict"), [source]):
            return bool(re.match(r"[(\[]|(?:list|tuple|sorted|reversed|set)\(", ast.unparse(source)))
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.Eq() | ast.NotEq()])):
            return True
        case ast.IfExp(ast.UnaryOp(ast.Not(), operand), yes, no):
            return _same(operand, yes, no)
        case ast.IfExp(ast.Compare(key, [ast.In() | ast.NotIn()], [holder]), yes, no):
            return _same(ast.Subscript(holder, key), yes, no)
        case _:
            return False


def _same(one: ast.expr, *others: ast.expr) -> bool:
    return ast.unparse(one) in map(ast.unparse, others)


def decided_at_run_time(_site: Site, test: str) -> str | None:
    """Guard against tests such as `TYPE_CHECKING`, which type checkers follow only in an `if`."""
    return "type checkers follow this test only in an if statement" if _STATIC_TESTS.search(test) else None


def _name(spelled: str) -> str:
    """Return the name as Python compares it, after Unicode normalisation."""
    return unicodedata.normalize("NFKC", spelled)
