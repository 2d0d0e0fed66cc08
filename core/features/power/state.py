"""What the power feature publishes."""

from typing import NamedTuple

from ...engine.snapshot import Snapshot

AWAKE, SAVER = "awake", "saver"  # the holds' names


class Goal(NamedTuple):
    """Until when the user needs the battery."""

    until: float | None = None
    out_of_reach: bool = False


class AwakeState(NamedTuple):
    until: float | None = None  # the end of the minutes that were asked for
    wanted: str | None = None  # why, as a sentence
    ended: str | None = None  # why it is not
    taken: bool = False  # the system has granted it
    problem: str | None = None  # why the system has not
    asked_at: float = 0  # the last click
    may_be_on_battery: bool = True


class SaverState(NamedTuple):
    wanted: str | None = None
    ended: str | None = None
    problem: str | None = None
    available: bool = False
    asked_at: float = 0


class PowerState(NamedTuple):
    goal: Goal = Goal()
    awake: AwakeState = AwakeState()
    saver: SaverState = SaverState()


def is_held(snapshot: Snapshot, name: str) -> bool:
    return any(hold.name == name for hold in snapshot.holds)
