"""Runs the checks that a pattern names, such as `first_value $RESULT`, and predicts linters' objections.

The objections are those of ruff's C4 and SIM rules. The tests compare them with ruff itself.
"""

import ast
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..guards import python, script
from ..guards.scopes import Module, Position, target_names, words_in
from ..parsing.sources import Source
from ..parsing.syntax import Node, end_line_of, line_of, parse_python
from .matching import Match

_RULES_WIDTH = 88
_DISPLAYS = ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp
_CASTS = ("list", "tuple", "sorted", "reversed", "set")


class Checker:
    """Checks the matches in one file. A check is a function of `script` or `python`, found by its name."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._module = cache(lambda: Module(source.text, source.python_tree))

    def meets_requirements(self, found: Match) -> bool:
        return all(self._run(check, found, without_site=False) for check in found.pattern.requires)

    def first_doubt(self, found: Match) -> str:
        """Return the doubt of the first guard that has one, or else ""."""
        unclear = "Python and ast-grep read this code differently"
        doubts = (self._run(check, found, unclear) for check in found.pattern.guards)
        return next((doubt for doubt in doubts if doubt), "")

    def objection(self, nodes: Sequence[Node], after: str) -> str:
        """Return why a linter would reject `after` in the place of `nodes`, or else ""."""
        if not self._source.language.is_python or not (site := self._site(nodes)):
            return ""
        new = parse_python(after).body[0]
        found = next(filter(None, [*map(_needless_code, ast.walk(new)), _needless_if(new, site.places)]), "")
        return found and f"a linter would object to {found}"

    def _run(self, check: str, found: Match, without_site: object) -> Any:
        """Return the check's result, or `without_site` if Python's own tree places the match elsewhere."""
        name, *words = check.split()
        arguments = [found.filling(word) if word.startswith("$") else word for word in words]
        if function := getattr(script, name, None):
            applies = self._source.is_typed or function not in script.TYPE_GUARDS
            return function(*arguments) if applies else None
        texts = (each if isinstance(each, str) else each.text() for each in arguments)
        return getattr(python, name)(site, *texts) if (site := self._site(found.nodes)) else without_site

    def _site(self, nodes: Sequence[Node]) -> python.Site | None:
        """Return the same statements in Python's own tree, or None if it places them differently."""
        module = self._module()
        first = module.starting_at.get(line_of(nodes[0]))
        found = first.block[first.position : first.position + len(nodes)] if first else []
        same_lines = [each.lineno for each in found] == list(map(line_of, nodes))
        if not same_lines or (found[-1].end_lineno or 0) > end_line_of(nodes[-1]):
            return None
        return python.Site(module, [module.places[statement] for statement in found])


def _needless_code(node: ast.AST) -> str | None:
    """Name what a linter would simplify in this node, if anything."""
    match node:
        case ast.ListComp(item, [loop]) | ast.SetComp(item, [loop]) if not loop.ifs:
            return "a comprehension that only copies" if _same(item, loop.target) else None
        case ast.DictComp(key, value, [ast.comprehension(target, ifs=[])]):
            if _same(key, target) and _is_constant(value, target_names(target)):
                return "a comprehension that dict.fromkeys() can replace"
            return "a comprehension that only copies" if _same(ast.Tuple([key, value]), target) else None
        case ast.Call(ast.Name("list" | "set" | "dict"), [source]):
            is_cast = isinstance(source, ast.Call) and ast.unparse(source.func) in _CASTS
            is_needed = ast.unparse(node).startswith(("list(reversed(", "list(set(", "dict("))
            is_needless = isinstance(source, _DISPLAYS) or (is_cast and not is_needed)
            return "a needless conversion" if is_needless else None
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.Eq() | ast.NotEq()])):
            return "the negated test"
        case ast.IfExp(ast.UnaryOp(ast.Not(), operand), yes, no):
            return "the negated test" if _same(operand, yes, no) else None
        case ast.IfExp(ast.Compare(key, [ast.In() | ast.NotIn()], [holder]), yes, no):
            return "a test that get() can replace" if _same(ast.Subscript(holder, key), yes, no) else None
        case _:
            return None


def _needless_if(new: ast.stmt, replaced: list[Position]) -> str | None:
    """Object if `new` is all of its branch, and so leaves an if/else of two short assignments."""
    block, outer = replaced[0].block, replaced[0].outer and replaced[0].outer.statement
    if not (isinstance(outer, ast.If) and isinstance(new, ast.Assign) and len(block) == len(replaced)):
        return None
    match outer.orelse if block is outer.body else outer.body:
        case [ast.Assign(targets=[target], value=value)] if _same(target, new.targets[0]):
            joined = f"{ast.unparse(new)} if {ast.unparse(outer.test)} else {ast.unparse(value)}"
            return "the if/else that is left" if outer.col_offset + len(joined) <= _RULES_WIDTH else None
        case _:
            return None


def _is_constant(value: ast.expr, variables: set[str]) -> bool:
    fresh = ast.Call | ast.List | ast.Dict | ast.Set | ast.Lambda | ast.ListComp | ast.DictComp | ast.SetComp
    return variables.isdisjoint(words_in(value)) and not any(isinstance(n, fresh) for n in ast.walk(value))


def _same(one: ast.expr, *others: ast.expr) -> bool:
    return ast.unparse(one) in map(ast.unparse, others)
