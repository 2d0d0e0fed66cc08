"""Runs the checks that a pattern names, such as `first_value $RESULT`, on one match."""

from collections.abc import Sequence
from functools import cached_property

from ..languages import line_of, parse_python
from ..matching import Match
from ..sources import Source
from . import linters, python, syntax, typescript
from .module import Module


class Checker:
    def __init__(self, source: Source) -> None:
        self._source = source

    def first_doubt(self, checks: Sequence[str], found: Match) -> str:
        for check in checks:
            name, *words = check.split()
            arguments = [found.filling(word) if word.startswith("$") else word for word in words]
            if hasattr(syntax, name):
                doubt = getattr(syntax, name)(*arguments)
            elif hasattr(typescript, name):
                doubt = self._source.is_typed and getattr(typescript, name)(*arguments)
            elif site := self._site(found):
                texts = (each if isinstance(each, str) else each.text() for each in arguments)
                doubt = getattr(python, name)(site, *texts)
            else:
                doubt = "Python and ast-grep read this code differently"
            if doubt:
                return doubt
        return ""

    def objection(self, found: Match, after: str) -> str:
        """Why a linter would reject the new code."""
        if not self._source.language.is_python or not (site := self._site(found)):
            return ""
        return linters.objection(parse_python(after).body[0], site.places)

    @cached_property
    def _module(self) -> Module:
        return Module(self._source.text, self._source.python_tree)

    def _site(self, found: Match) -> python.Site | None:
        """The same statements in Python's own tree, if they are neighbours there too and end in time."""
        first = self._module.starting_at.get(line_of(found.nodes[0]))
        if first is None:
            return None
        statements = first.block[first.position : first.position + len(found.nodes)]
        same_lines = [each.lineno for each in statements] == list(map(line_of, found.nodes))
        if not same_lines or (statements[-1].end_lineno or 0) > found.nodes[-1].range().end.line + 1:
            return None
        return python.Site(self._module, [self._module.places[statement] for statement in statements])
