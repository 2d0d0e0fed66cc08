"""The checks that Python patterns name."""

import ast
import re
import unicodedata
from typing import NamedTuple, cast

from ..languages import parse_python
from . import flow
from .effects import FRAME_WORDS, READS_FRAMES, STOPS
from .module import Module
from .scopes import Position, Scope, target_names, words_in

_PUBLIC = "outside a function, every variable stays visible to other code"
_SUSPENDING = ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr
_READS_LOCALS = frozenset({"locals", "eval", "exec", "execfile", "breakpoint"})
_STATIC_TESTS = re.compile(r"\b(?:TYPE_CHECKING|MYPY|version_info|sys\.platform)\b")
_COMPILERS = re.compile(r"jit|script|kernel|cython|vectorize", re.IGNORECASE)
_SIZED_CALLS = frozenset({"range", "sorted", "list", "tuple", "enumerate", "zip", "map", "filter"})
_SIZED_DISPLAYS = ast.List | ast.Tuple | ast.Set | ast.ListComp | ast.GeneratorExp | ast.Constant


class Site(NamedTuple):
    """The statements that a pattern matched."""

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
        """What would run in the comprehension's own frame."""
        return ast.Module(self.loop.body, [])


def comprehensible(site: Site, result: str = "") -> str | None:
    if result and not result.isidentifier():
        return "the result is not a plain variable"
    nodes = list(ast.walk(site.loop))
    if any(isinstance(node, _SUSPENDING) or getattr(node, "is_async", 0) for node in nodes):
        return "the loop yields, awaits or assigns with :="
    for target in (node.target for node in nodes if isinstance(node, ast.For)):
        if any(isinstance(part, ast.Attribute | ast.Subscript) for part in ast.walk(target)):
            return "the loop assigns to an attribute or an item"
    name = _name(result)
    mentions = sum(isinstance(node, ast.Name) and node.id == name for node in nodes)
    return f"the loop reads {result}" if mentions != sum(_receiver(node) == name for node in nodes) else None


def _receiver(node: ast.AST) -> str | None:
    """The variable that a statement such as `x.append(…)`, `x[…] = …`, `x = True` or `x += …` fills."""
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
    """The loop can run in a scope of its own."""
    if (scope := site.scope) is None:
        return _PUBLIC
    if doubt := _looks_at_frames(site, scope):
        return doubt
    for name in sorted(_names_bound_by(site.loop) - {_name(result)}):
        if doubt := scope.hard_to_follow(name):
            return doubt
        if flow.outlives(name, site.loop_place, scope):
            return f"{name} is used outside the loop"
    if isinstance(site.loop.body[0], ast.For) and target_names(site.loop.target) & _assigned_in(site.loop):
        return "the inner loop changes the outer one's variable"
    words = words_in(site.body)
    if READS_FRAMES.shows_in(site.body):
        return "the loop counts stack frames, and a comprehension adds one"
    if "super" in words:
        return "super() does not work in a comprehension"
    if scope.function.name in words:
        return "recursion through a comprehension takes twice the stack"
    if site.module.iterables.may_hold(site.loop.iter, scope.function):
        return "the source may hold a lock or a file, which a comprehension would keep after an exception"
    return None


def _names_bound_by(loop: ast.For) -> set[str]:
    targets = (target_names(node.target) for node in ast.walk(loop) if isinstance(node, ast.For))
    return _assigned_in(loop).union(*targets)


def _assigned_in(loop: ast.For) -> set[str]:
    targets = (target for node in ast.walk(loop) if isinstance(node, ast.Assign) for target in node.targets)
    return {name for target in targets for name in target_names(target)}


def _looks_at_frames(site: Site, scope: Scope) -> str | None:
    lists_names = any(
        isinstance(mention.parent, ast.Call)
        and mention.parent.func is mention.node
        and not mention.parent.args
        for mention in (*scope.mentions["vars"], *scope.mentions["dir"])
    )
    # pandas reads the caller's variables for `frame.query("a > @limit")`.
    queries = "query" in scope.words and re.search(r"@\w", "".join(map(ast.unparse, scope.function.body)))
    if lists_names or queries or scope.words & (_READS_LOCALS | FRAME_WORDS):
        return "the function looks up variables by name"
    if site.module.reaches(scope.words - {scope.function.name}, READS_FRAMES):
        return "the function calls something that looks at its caller"
    if any(
        _COMPILERS.search(word) for decorator in scope.function.decorator_list for word in words_in(decorator)
    ):
        return "the function is compiled by its decorator"
    return None


def unseen_until_full(site: Site, result: str) -> str | None:
    """Nothing can look at the new container while the loop fills it, or after the loop has failed."""
    return _unseen(site, result, site.places[0])


def _unseen(site: Site, result: str, start: Position | None) -> str | None:
    if site.scope is None or start is None:
        return _PUBLIC
    if doubt := site.scope.hard_to_follow(name := _name(result)):
        return doubt
    if flow.catcher_between(start, site.loop_place) or flow.seen_after_failure(name, start, site.scope):
        return f"after an exception, {result} may be read half filled"
    return None


def starts_as_list(site: Site, result: str) -> str | None:
    start = site.scope and flow.last_assignment(_name(result), site.loop_place, site.scope)
    match start and start.statement:
        case ast.Assign(value=ast.List(elts=[])) | ast.AnnAssign(value=ast.List(elts=[])) if (
            start and start.block is site.loop_place.block and start.position == site.loop_place.position - 1
        ):
            return "the list is new, which is another pattern's case"
        case ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(value=value):
            made_by_call = isinstance(value, ast.Call) and ast.unparse(value.func) in ("list", "sorted")
            if isinstance(value, ast.List | ast.ListComp) or (
                made_by_call and not builtin(site, "list", "sorted")
            ):
                return None
        case _:
            pass
    return f"{result} is not known to be a list"


def unshared_list(site: Site, result: str) -> str | None:
    """The list has no other name, so nothing can watch it grow."""
    scope, name, loop = site.scope, _name(result), site.loop_place
    start = scope and flow.last_assignment(name, loop, scope)
    meanwhile = flow.mentions_between(name, start, loop, scope) if scope and start else []
    private = all(
        flow.keeps_list_private(each, lambda callee: not builtin(site, callee)) for each in meanwhile
    )
    return _unseen(site, result, start) or (
        None if private else f"{result} may have another name or value by now"
    )


def unused_afterwards(site: Site, result: str) -> str | None:
    """The variable can go: whatever else reads that name has given it a value of its own."""
    scope, name = site.scope, _name(result)
    if scope is None:
        return _PUBLIC
    if doubt := scope.hard_to_follow(name):
        return doubt
    matched = [place.statement for place in site.places]
    for read in (each for each in scope.mentions[name] if each.reads and each.place is not site.places[-1]):
        start = flow.last_assignment(name, read.place, scope)
        if flow.within(read.place, matched):
            if start is None and name not in scope.parameters:
                return f"{result} may be read before it has a value"
        elif start is None or flow.within(start, matched) or flow.catcher_between(start, site.places[0]):
            return f"{result} is read elsewhere"
    return _looks_at_frames(site, scope)


def no_stop_iteration(site: Site) -> str | None:
    """Inside a generator expression, StopIteration turns into RuntimeError."""
    scope = site.scope
    callees = [node.func for node in ast.walk(site.body) if isinstance(node, ast.Call)]
    called_names = [
        word for callee in callees if not isinstance(callee, ast.Attribute) for word in words_in(callee)
    ]
    if (
        (callees and site.module.steps_iterators)
        or (scope and any(map(scope.is_local, called_names)))  # a callback could be anything
        or STOPS.shows_in(site.body)
        or site.module.reaches(words_in(site.body), STOPS)
    ):
        return "a StopIteration from the test would become a RuntimeError"
    return None


def builtin(site: Site, *names: str) -> str | None:
    shadowed = (name for name in names if site.module.may_shadow(name, site.places[0]))
    return next((f"{name} may not be the built-in here" for name in shadowed), None)


def length_is_harmless(site: Site) -> str | None:
    """Unlike a loop, `list(x)` and `+= x` ask x for its length, and `+=` lets it answer with __radd__."""
    match site.loop.iter:
        case ast.Call(func=ast.Name(id=name)) if name in _SIZED_CALLS:
            return builtin(site, name)
        case source:
            return None if isinstance(source, _SIZED_DISPLAYS) else "it would call the source's __len__"


def order_is_free(site: Site, key: str, value: str) -> str | None:
    """An assignment works out the value first, and a comprehension the key."""
    scope = site.scope

    def inert(node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            return scope is not None and scope.is_local(node.id)
        return isinstance(node, ast.Expr | ast.Constant | ast.Tuple | ast.List | ast.Load)

    if any(all(map(inert, ast.walk(parse_python(f"({side})").body[0]))) for side in (key, value)):
        return None
    return "the key would be worked out before the value, not after"


def decided_at_run_time(_site: Site, test: str) -> str | None:
    return "type checkers follow this test only in an if statement" if _STATIC_TESTS.search(test) else None


def _name(spelled: str) -> str:
    """As Python knows it: names are compared after Unicode normalisation."""
    return unicodedata.normalize("NFKC", spelled)
