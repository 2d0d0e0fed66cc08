"""What the agents feature publishes."""

from collections.abc import Mapping
from typing import NamedTuple

from ...activity.kinds import WorkDone
from .limits import Limit
from .needs import Need
from .runs import Run
from .terminals.whereabouts import TerminalLocation


class AgentsState(NamedTuple):
    runs: tuple[Run, ...] = ()  # those that need the user first
    work: Mapping[str, WorkDone] = {}  # by local day, for the last week
    whereabouts: Mapping[str, TerminalLocation] = {}  # by the run's id; with its process's id and start time
    limits: tuple[Limit, ...] = ()
    needs: tuple[Need, ...] = ()
