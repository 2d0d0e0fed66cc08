"""An activity is one thing that somebody did: an agent's step, a commit, a pulse or a file's change."""

from enum import StrEnum
from typing import NamedTuple

# Topics on the bus, each for a list of activities.
FOUND = "activity found"  # by a sensor of this process
STORED = "activity stored"  # by any process


class Kind(StrEnum):
    TOOL = "tool"  # an agent's tool call ended; `name` is the tool
    STATE = "state"  # an agent's run changed state; `name` is the new state
    COMMIT = "commit"
    PULSE = "pulse"
    FILE = "file"  # `name` is added, removed, renamed or modified
    CONFLICT = "conflict"  # an unresolved merge conflict appeared


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Work(StrEnum):
    """Which side of the energy balance an activity is on."""

    GENERATIVE = "generative"
    CONSUMPTIVE = "consumptive"
    NEITHER = "neither"


class Activity(NamedTuple):
    """One thing that was done. It never holds a prompt, an input, an output or a file's name."""

    time: float
    kind: Kind
    name: str
    project: str = ""
    agent: str = ""  # empty when no agent did it
    session: str = ""
    outcome: Outcome = Outcome.OK
    work: Work = Work.NEITHER
    amount: int = 1  # how many files a FILE row stands for
    # These two place it in the daily totals, and are not columns of the `activity` table.
    repository: str = ""  # the repository's main folder, which the intake replaces by the project's
    folder: str = ""  # the work tree


class WorkDone(NamedTuple):
    """How many activities of a day were on each side of the energy balance."""

    generative: int = 0
    consumptive: int = 0

    @property
    def balance(self) -> float | None:
        """Return the generative share, or `None` if nothing was done."""
        total = self.generative + self.consumptive
        return self.generative / total if total else None
