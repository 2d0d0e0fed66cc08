"""A hold as the system sees it: granted, refused, or taken away."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from ...beliefs.moment import Moment
from ...errors import TidelampError, describe
from ...formats.text import one_line
from ...formats.times import MINUTE
from .state import HoldStatus

Release = Callable[[], None]
Report = Callable[[str], None]  # it may be called from any thread, with the reason

USER_SWITCHED = "you chose another power profile"
# A service that hung or refused gives no sign when it is well again, so it is retried at doubling intervals.
_FIRST_RETRY_SECONDS = MINUTE


class Grant(NamedTuple):
    """A hold that the system has granted."""

    release: Release
    caveat: str | None = None  # a sentence, where it does less or more than the user would expect


class System(Protocol):
    """Each of `linux.py`, `macos.py` and `windows.py`. What they take ends with this process."""

    NO_SAVER: str  # why there is none, when `has_saver` says so
    open_saver_setting: Callable[[], None] | None
    is_lid_shut: Callable[[], bool | None] | None  # where the machine's lid sensor can miss it
    # It reports each start and stop of a service that could grant the named hold, until it is released.
    watch_services: Callable[[str, Report], Release] | None

    def keep_awake(self, on_loss: Report) -> Grant: ...
    def has_saver(self) -> bool: ...
    def hold_saver(self, on_loss: Report) -> Release: ...


@cache
def this_system() -> System:
    name = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return cast(System, import_module(f".{name}", __package__))


class SystemHold:
    """`start` and `stop` take turns on threads of their own. The worker calls `status` once in each tick."""

    def __init__(self, name: str, take: Callable[[Report], Grant]) -> None:
        self.problem: str | None = None
        self.on_news: Callable[[], None] = lambda: None
        self._name, self._take = name, take
        self._grant: Grant | None = None
        self._stop_watching: Release | None = None
        self._outdated_by: str | None = None  # what has changed since the system was last asked
        self._is_asking = False
        self._is_problem_seen = False  # by the engine, since the last request ended
        self._relied_on_at = self._untroubled_at = self._retry_at = 0.0

    def clicked(self, now: Moment) -> None:
        """A click asks the system afresh, and its refusal is news again."""
        self._relied_on_at, self.problem = now.wall, None

    def start(self) -> None:
        self._is_asking, self._outdated_by, earlier_problem = True, None, self.problem
        try:
            self._watch()
            self._grant = self._take(self._lose)
        except (OSError, TidelampError) as error:
            self._is_problem_seen, self._is_asking = False, False
            self.problem = one_line(describe(error), 120)
            raise
        if self.problem is earlier_problem:  # else it is lost already
            self.problem = None
        self._is_problem_seen, self._is_asking = False, False
        self.on_news()

    def stop(self) -> None:
        grant, self._grant = self._grant, None
        if grant:
            grant.release()
            self.on_news()

    def ask_again(self, reason: str) -> None:
        """End a grant for that reason and take a new one, or retry after a problem."""
        self._outdated_by = reason
        self.on_news()

    def status(self, now: Moment) -> HoldStatus:
        """The engine starts a hold when its obstacle goes, so a retry lifts one that the engine has seen."""
        grant, problem = self._grant, self.problem
        if not problem:
            self._untroubled_at, self._retry_at = now.steady, now.steady + _FIRST_RETRY_SECONDS
        elif now.steady >= self._retry_at:
            self._outdated_by, self._retry_at = problem, now.steady + (now.steady - self._untroubled_at)
        if grant:
            obstacle = problem or self._outdated_by
        else:
            obstacle = None if self._is_asking or (self._is_problem_seen and self._outdated_by) else problem
        self._is_problem_seen |= bool(obstacle)
        if not grant or obstacle:
            return HoldStatus(False, obstacle, problem, None, self._relied_on_at)
        self._relied_on_at = now.wall
        return HoldStatus(True, None, None, grant.caveat, self._relied_on_at)

    def _watch(self) -> None:
        """Listen afresh before each request, so that no change falls between the two."""
        if self._stop_watching:
            self._stop_watching()
        watch = this_system().watch_services
        self._stop_watching = watch(self._name, self.ask_again) if watch else None

    def _lose(self, reason: str) -> None:
        self.problem = reason
        self.on_news()
