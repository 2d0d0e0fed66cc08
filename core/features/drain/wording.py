"""Shares and runaways in words."""

from ...engine.menu import NAME_LENGTH
from ...formats.text import one_line
from ...formats.times import span_in_words
from .shares import MEANING, ProgramShare, Shares
from .watch import Runaway

NOTHING_BUSY = "No program is keeping the processor busy"
_MOST_LINES = 10


def share_in_words(share: ProgramShare) -> str:
    return f"{_name(share)} {share.cpu_percent:.0f}%"


def shares_table(shares: Shares) -> str:
    lines = [f"{each.cpu_percent:4.0f}%  {_name(each)}" for each in shares.busiest(_MOST_LINES)]
    return "\n".join([*(lines or [f"{NOTHING_BUSY}."]), "", MEANING])


def runaway_in_words(runaway: Runaway) -> str:
    owner, program = runaway.owner, one_line(runaway.program, NAME_LENGTH)
    who = f"{program} (process {runaway.pid}), left behind by {owner.name},"
    if runaway.pid == owner.pid:
        who = f"{owner.name} (process {runaway.pid})"
    span = span_in_words(runaway.seconds)
    return f"{who} has used {runaway.cpu_percent:.0f}% of a core for {span}, though the turn has ended."


def _name(share: ProgramShare) -> str:
    return share.name if share.agent else one_line(share.name, NAME_LENGTH)
