"""Places matched statements in Python's own syntax tree, and lists the names of the function around them.

Scopes are not told apart: a name counts wherever it is spelled, which can only add doubts.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, cast

from ..parsing.sources import Source
from ..parsing.syntax import Node, line_of, lines_of

Function = ast.FunctionDef | ast.AsyncFunctionDef
_PATCHES_NAMES = re.compile(r"builtins|globals(?:\(|__)|sys\.modules|\bexec\(|\bimport[\s\\]*\*")


def nodes_in(*trees: ast.AST) -> list[ast.AST]:
    return [node for tree in trees for node in ast.walk(tree)]


def names_in(*trees: ast.AST) -> list[str]:
    """Return each variable in the trees, as often as it is spelled."""
    return [node.id for node in nodes_in(*trees) if isinstance(node, ast.Name)]


def bound_in(tree: ast.AST) -> list[str]:
    """Return each name as often as the tree binds, unbinds or declares it."""
    return [name for node in ast.walk(tree) for name in _bound_by(node)]


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.Global(names) | ast.Nonlocal(names):
            return names
        case _:  # imports, definitions, `except … as` and the captures of a `case` all have a `name`
            name = getattr(node, "asname", None) or getattr(node, "name", None)
            return [name.partition(".")[0]] if isinstance(name, str) else []


def lines_by_name(function: Function) -> dict[str, list[int]]:
    """Return the lines on which each name is read or bound."""
    lines: dict[str, list[int]] = defaultdict(list)
    for node in ast.walk(function):
        for name in [node.id] if isinstance(node, ast.Name) else _bound_by(node):
            lines[name].append(cast("ast.stmt", node).lineno)
    return lines


class Module:
    """Holds what the guards need to know about a whole Python file. It is worked out on first use."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.lines_by_name = cache(lines_by_name)

    @cached_property
    def functions(self) -> set[str]:
        """Return the names of the file's functions and methods."""
        return set(re.findall(r"def\s+(\w+)", self._source.text))

    @cached_property
    def _bound(self) -> set[str]:
        return set(bound_in(self._source.python_tree))

    def is_builtin(self, name: str) -> bool:
        """Tell whether nothing in the file may give the name another meaning."""
        return name not in self._bound and not _PATCHES_NAMES.search(self._source.text)


class Site(NamedTuple):
    """Places consecutive statements, such as those that a pattern matched, in their block and function."""

    module: Module
    function: Function | None  # None at the top level and in a class body
    around: list["Site"]  # the statements that hold them, from the innermost up to the function or class
    block: list[ast.stmt]
    start: int  # their range in the block
    end: int

    @property
    def statements(self) -> list[ast.stmt]:
        return self.block[self.start : self.end]

    @property
    def loop(self) -> ast.For:
        return next(each for each in self.statements if isinstance(each, ast.For))

    def lines_naming(self, name: str) -> list[int]:
        """Return the line of each place in the function that reads or binds the name."""
        return self.module.lines_by_name(self.function)[name] if self.function else []

    def earlier(self) -> Iterator[ast.stmt]:
        """Yield the statements that have run on every path to here, the latest first."""
        for site in (self, *self.around):
            yield from reversed(site.block[: site.start])

    def later(self) -> Iterator[ast.stmt]:
        """Yield the statements that follow, up to the end of the function. None follows a `return`."""
        for site in () if isinstance(self.statements[-1], ast.Return) else (self, *self.around):
            yield from site.block[site.end :]


def site_of(source: Source, nodes: Sequence[Node]) -> Site | None:
    """Return the same statements in Python's own tree, or None if it places them differently."""
    first = _sites_by_line(source).get(line_of(nodes[0]))
    site = first and first._replace(end=first.start + len(nodes))
    if not site or [each.lineno for each in site.statements] != list(map(line_of, nodes)):
        return None
    return site if (site.statements[-1].end_lineno or 0) <= lines_of(nodes[-1])[1] else None


@lru_cache(maxsize=1)
def _sites_by_line(source: Source) -> dict[int, Site]:
    """Return the site of the first statement on each line. Files are examined one after another."""
    sites = list(_sites_in(Module(source), source.python_tree, None, []))
    return {each.block[each.start].lineno: each for each in reversed(sites)}


def _sites_in(file: Module, holder: ast.AST, function: Function | None, around: list[Site]) -> Iterator[Site]:
    """Yield a site for each statement in `holder`, at any depth."""
    if isinstance(holder, (Function, ast.ClassDef)):
        function, around = holder if isinstance(holder, Function) else None, []
    clauses = (*getattr(holder, "handlers", ()), *getattr(holder, "cases", ()))
    blocks = [getattr(holder, name, []) for name in ("body", "orelse", "finalbody")]
    for block in blocks + [clause.body for clause in clauses]:
        for position, statement in enumerate(block):
            yield (site := Site(file, function, around, block, position, position + 1))
            yield from _sites_in(file, statement, function, [site, *around])
