"""Runs the checks that a pattern names, such as `unseen_until_full $RESULT`, on one match."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..matching import Match
from ..sources import Source
from . import python, syntax
from .module import Module

Check = Callable[..., str | None]


def _by_name(*checks: Check) -> dict[str, Check]:
    return {check.__name__: check for check in checks}


_ON_NODES = _by_name(
    syntax.single_name,
    syntax.plain_choice,
    syntax.always_boolean,
    syntax.plain_variable,
    syntax.names_no_function,
    syntax.fits_a_callback,
    syntax.may_be_array,
    syntax.unmentioned,
)
_ON_SITES = _by_name(
    python.comprehensible,
    python.loop_can_move,
    python.unseen_until_full,
    python.starts_as_list,
    python.unshared_list,
    python.unused_afterwards,
    python.no_stop_iteration,
    python.builtin,
    python.length_is_harmless,
    python.order_is_free,
    python.decided_at_run_time,
)


class Checker:
    def __init__(self, source: Source) -> None:
        self._source = source

    def first_doubt(self, checks: Sequence[str], found: Match) -> str:
        for check in checks:
            name, *words = check.split()
            arguments = [found.filling(word) if word.startswith("$") else word for word in words]
            if name in _ON_NODES:
                doubt = _ON_NODES[name](*arguments)
            elif site := self._site(found):
                texts = (each if isinstance(each, str) else each.text() for each in arguments)
                doubt = _ON_SITES[name](site, *texts)
            else:
                doubt = "Python and ast-grep read this code differently"
            if doubt:
                return doubt
        return ""

    @cached_property
    def _module(self) -> Module:
        return Module(self._source.text, self._source.python_tree)

    def _site(self, found: Match) -> python.Site | None:
        """The same statements in Python's own tree, if they are neighbours there too and end in time."""
        first = self._module.starting_at.get(found.nodes[0].range().start.line + 1)
        if first is None:
            return None
        statements = first.block[first.position : first.position + len(found.nodes)]
        if [s.lineno for s in statements] != [node.range().start.line + 1 for node in found.nodes]:
            return None
        if (statements[-1].end_lineno or 0) > found.nodes[-1].range().end.line + 1:
            return None
        return python.Site(self._module, [self._module.places[statement] for statement in statements])
