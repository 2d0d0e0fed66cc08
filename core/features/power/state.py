"""What the power feature publishes."""

from typing import NamedTuple

from ...engine.snapshot import Snapshot

AWAKE, SAVER = "awake", "saver"  # the holds' names


class Goal(NamedTuple):
    """Until when the user needs the battery."""

    until: float | None = None
    out_of_reach: bool = False


class HoldStatus(NamedTuple):
    """What the system has answered to the request for a hold."""

    granted: bool = False
    obstacle: str | None = None  # why the hold must end, or not be asked for now
    problem: str | None = None  # why the system refused it or took it away; it stays during a retry
    caveat: str | None = None
    relied_on_at: float = 0  # the last click, or the last time that it was held


class AwakeState(NamedTuple):
    until: float | None = None  # the end of the minutes that were asked for
    wanted: str | None = None  # why, as a sentence
    ended: str | None = None  # why it is not
    system: HoldStatus = HoldStatus()
    may_be_on_battery: bool = True
    is_lid_shut: bool = False


class SaverState(NamedTuple):
    wanted: str | None = None
    ended: str | None = None
    system: HoldStatus = HoldStatus()
    available: bool = False


class PowerState(NamedTuple):
    goal: Goal = Goal()
    awake: AwakeState = AwakeState()
    saver: SaverState = SaverState()


def is_started(snapshot: Snapshot, name: str) -> bool:
    """Whether the engine has decided on the hold. The system may not have answered yet."""
    return any(hold.name == name for hold in snapshot.holds)


def is_held(snapshot: Snapshot, name: str) -> bool:
    """Whether the hold is in force. Whatever tells the user of a hold asks this."""
    state = snapshot.of(PowerState)
    answers = {AWAKE: state.awake.system, SAVER: state.saver.system}
    return is_started(snapshot, name) and (name not in answers or answers[name].granted)
