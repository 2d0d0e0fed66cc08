"""What the agents feature publishes."""

from collections.abc import Mapping
from typing import NamedTuple

from ...activity.kinds import WorkDone
from .runs import Run


class AgentsState(NamedTuple):
    runs: tuple[Run, ...] = ()  # those that need the user first
    work: Mapping[str, WorkDone] = {}  # by local day, for the last week
