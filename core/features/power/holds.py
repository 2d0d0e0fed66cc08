"""Asks the system for a hold and follows its answer. Keep awake and the power saver are both holds.

The engine decides when a hold starts and ends. The system may then grant it, refuse it or later take it away.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

import msgspec

from ...beliefs.moment import Moment
from ...engine.alerts import Alert, Condition, Episode, Hold, Notice
from ...engine.snapshot import Snapshot
from ...engine.view import Json
from ...errors import TidelampError, describe
from ...formats.text import one_line

AWAKE, SAVER = "awake", "saver"  # These are the holds' names.
USER_SWITCHED = "you chose another power profile"

Release = Callable[[], None]
Report = Callable[[str], None]  # It is called with a reason, from any thread.


class Grant(NamedTuple):
    """A hold that the system has granted."""

    release: Release
    caveat: str | None = None  # This sentence says where it does less or more than the user would expect.


class HoldState(NamedTuple):
    wanted: str | None = None  # This sentence says why the hold is wanted.
    ended: str | None = None  # This says why it is not.
    grant: Grant | None = None  # This is the system's, while nothing stands against it.
    obstacle: str | None = None  # This says why it must end, or why it is not asked for now.
    problem: str | None = None  # This says why the system refused it or took it away. It outlasts a retry.
    relied_on_at: float = 0  # The time of the last click, or when it was last held.


class PowerState(NamedTuple):
    needed_until: float | None = None
    is_out_of_reach: bool = False  # The battery may not last until `needed_until`.
    awake: HoldState = HoldState()
    awake_until: float | None = None
    may_be_on_battery: bool = True
    is_lid_shut: bool = False
    saver: HoldState = HoldState()
    has_saver: bool = False  # Tidelamp can switch it.
    is_saver_on: bool | None = None  # This is known where only the system's settings switch it.


def _refuse_saver(_: Report) -> Release:
    raise TidelampError("only the system's own settings can switch it")


class System(msgspec.Struct):
    """What `linux.py`, `macos.py` and `windows.py` each provide. Their holds end with this process."""

    keep_awake: Callable[[Report], Grant]
    has_saver: Callable[[], bool] = lambda: False
    hold_saver: Callable[[Report], Release] = _refuse_saver
    is_saver_on: Callable[[], bool | None] = lambda: None
    open_saver_setting: Callable[[], object] | None = None
    is_lid_shut: Callable[[], bool | None] = lambda: None  # A second source, for lids that the sensor misses.
    # It reports each start and stop of a service that could grant the named hold, until it is released.
    watch_services: Callable[[str, Report], Release] = lambda _hold, _on_change: lambda: None


@cache
def this_system() -> System:
    name = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return import_module(f".{name}", __package__).SYSTEM


def follow(name: str, wait: Callable[[threading.Event], object], end: Release, on_loss: Report) -> Release:
    """Wait on a thread for the end of a child or a connection, and report it unless it was released."""
    released = threading.Event()

    def report_its_end() -> None:
        wait(released)
        if not released.is_set():
            on_loss(f"{name} ended")

    def release() -> None:
        released.set()
        end()

    threading.Thread(target=report_its_end, name=name, daemon=True).start()
    return release


class SystemHold:
    """One hold, as the system sees it.

    `start` and `stop` run on other threads, one after the other. The worker calls `advance` in each tick.
    """

    def __init__(self, name: str, aim: str, take: Callable[[Report], Grant]) -> None:
        self.name, self.aim, self._take = name, aim, take
        self.problem: str | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._grant: Grant | None = None
        self._stop_watching: Release = lambda: None
        self._outdated_by: str | None = None  # An event that makes the system's last answer obsolete.
        self._is_asking = False
        self._is_problem_seen = False  # The engine has seen the problem since the last request ended.
        self._relied_on_at = 0.0

    def state(self, snapshot: Snapshot) -> HoldState:
        state = snapshot.of(PowerState)
        return state.awake if self.name == AWAKE else state.saver

    def is_started(self, snapshot: Snapshot) -> bool:
        """Tell whether the engine has decided on the hold. The system may not have answered yet."""
        return any(hold.name == self.name for hold in snapshot.holds)

    def is_held(self, snapshot: Snapshot) -> bool:
        """Tell whether the hold is in force. Everything that tells the user of a hold asks this."""
        return self.is_started(snapshot) and self.state(snapshot).grant is not None

    def as_json(self, snapshot: Snapshot, obstacle: str | None) -> Json:
        """Return the keys that both holds have. An obstacle counts only while the hold is wanted."""
        state, is_held = self.state(snapshot), self.is_held(snapshot)
        obstacle = obstacle if state.wanted else None
        return {"wanted": bool(state.wanted), "held": is_held, "obstacle": obstacle, "problem": state.problem}

    def parts(
        self,
        wanted: str,
        rests_on: tuple[str, ...],
        obstacle: Callable[[Snapshot], str | None],
        watches: Callable[[Snapshot], Iterable[str]] = lambda _: (),
    ) -> Iterator[Condition | Hold | Alert]:
        """Declare the hold, which lasts while the condition named `wanted` does.

        A notification says when it was refused or lost, so that nobody relies on it. That is shown once after
        each click or successful hold, and not for every turn of an agent.
        """
        state, refused = self.state, f"the system will not {self.aim}"

        def cause(snapshot: Snapshot) -> str:
            return f"Tidelamp asked, but {state(snapshot).problem}."

        yield Condition(wanted, lambda s, _: bool(state(s).wanted), lambda s: state(s).wanted or "", rests_on)
        yield Hold(
            self.name,
            self.aim,
            {wanted: "Y"},
            self.start,
            self.stop,
            obstacle=obstacle,
            ended_because=lambda s: state(s).ended,
            watches=watches,
        )
        label = f"the system refuses to {self.aim}"
        yield Condition(refused, lambda s, _: bool(state(s).problem), cause, label=label)
        yield Alert(
            f"warn_{self.name}_refused",
            f"say that it cannot {self.aim}",
            {refused: "Y"},
            lambda s, _: Notice(f"Cannot {self.aim}", cause(s)),
            episode=Episode("request", lambda s: round(state(s).relied_on_at * 1000)),
        )

    def clicked(self, now: Moment) -> None:
        """Forget the last problem, so that the system is asked afresh and a refusal is told again."""
        self._relied_on_at, self.problem = now.wall, None

    def start(self) -> None:
        self._is_asking, self._outdated_by, earlier_problem = True, None, self.problem
        try:
            # Listening starts afresh before each request, so that no change falls between the two.
            self._stop_watching()
            self._stop_watching = this_system().watch_services(self.name, self.ask_again)
            self._grant = self._take(self._lose)
            if self.problem is earlier_problem:  # Otherwise the new grant is already lost.
                self.problem = None
        except (OSError, TidelampError) as error:
            self.problem = one_line(describe(error), 120)
            raise
        finally:
            self._is_problem_seen = self._is_asking = False
        self.on_change()

    def stop(self) -> None:
        grant, self._grant = self._grant, None
        if grant:
            grant.release()
            self.on_change()

    def ask_again(self, reason: str) -> None:
        """End the grant for that reason and take a new one, or retry after a problem."""
        self._outdated_by = reason
        self.on_change()

    def advance(self, now: Moment, wanted: str | None, ended: str) -> HoldState:
        """Return the hold's state for this tick.

        The engine stops a hold when it has an obstacle, and starts it when that goes. So a retry is made by
        showing the problem as an obstacle for at least one tick, and then lifting it.
        """
        if not wanted:
            self.problem = None
        grant, problem = self._grant, self.problem
        if grant:
            obstacle = problem or self._outdated_by
        else:
            obstacle = None if self._is_asking or (self._is_problem_seen and self._outdated_by) else problem
        self._is_problem_seen |= bool(obstacle)
        if grant and not obstacle:
            self._relied_on_at = now.wall
        return HoldState(wanted, ended, None if obstacle else grant, obstacle, problem, self._relied_on_at)

    def _lose(self, reason: str) -> None:
        self.problem = reason
        self.on_change()
