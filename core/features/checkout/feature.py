"""Keeps the active project's branch, uncommitted files and latest commits at hand, and stores none."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import NamedTuple, cast

from ...activity.kinds import FOUND
from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Feature, Tick
from ...engine.sampler import Sensor
from ...errors import TidelampError
from ...formats.times import DAY, MINUTE
from ...git.work import Checkout, OwnCommit, Uncommitted
from ..workspaces.registry import Workspaces
from ..workspaces.watcher import WORKSPACES, WorkspacesState
from ..workspaces.workspace import OWN_FILES

_SENSOR = "checkout"
_PERIOD_SECONDS = 30 * MINUTE  # a commit, a changed file, a hook or a command brings a look sooner
_SHARE_OF_TIME = 0.005  # the most that asking git may take, however many files change
_REST_AFTER_NOTICE_SECONDS = 30  # most hooks and commands change nothing in the repository
_LOOK_BACK_SECONDS, _MAX_COMMITS = 400 * DAY, 300


class CheckoutState(NamedTuple):
    """Holds what the feature publishes."""

    path: Path | None = None  # of the project that git was asked about
    changes: Uncommitted | None = None  # `None` outside a repository, and when git fails
    commits: tuple[OwnCommit, ...] = ()  # the user's own, oldest first

    def at(self, path: Path | None) -> "CheckoutState":
        """Return the state if it is about `path`. Just after a switch of project, return an empty one."""
        return self if path == self.path else CheckoutState()


class ActiveCheckout(Feature):
    only_for_submenus = True
    state = CheckoutState()
    _asked_about: Path | None = None
    _asked_at = _rest_seconds = 0.0
    _due_at = inf

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, _PERIOD_SECONDS)]

    def update(self, tick: Tick) -> None:
        """Take git's answer. Ask again at once for another project, and after a rest if files changed."""
        active = tick.snapshot.of(WorkspacesState).active
        project = active.workspace if active and active.available else None
        path = project.path if project and not project.is_default else None
        if answers := tick.events.get(_SENSOR):
            self.state = state = cast(CheckoutState, answers[-1].value)
            self._due_at, self._asked_about = inf, state.path
        # The answer may be newer than the snapshot, and then asking again would only bring the same one.
        if WORKSPACES in tick.events and path != self._asked_about:
            self._due_at = 0
        elif path and not answers and (FOUND in tick.events or tick.files_changed):
            rest = max(self._rest_seconds, 0 if FOUND in tick.events else _REST_AFTER_NOTICE_SECONDS)
            self._due_at = min(self._due_at, self._asked_at + rest)
        if tick.snapshot.moment.steady >= self._due_at and self.context.is_tray:
            self._due_at, self._asked_about = inf, path
            self.context.wake([_SENSOR])

    def seconds_until_due(self, now: Moment) -> float | None:
        return None if self._due_at == inf else max(1, self._due_at - now.steady)

    def _read(self, now: Moment) -> Iterator[Event]:
        began, active = time.monotonic(), Workspaces(self.context.folders).active()
        state = CheckoutState(active.path if not active.is_default and active.is_available() else None)
        with suppress(TidelampError, OSError):
            if state.path and (checkout := Checkout.at(state.path)):
                commits = checkout.own_commits(now.wall - _LOOK_BACK_SECONDS, _MAX_COMMITS)
                state = CheckoutState(active.path, checkout.changes(OWN_FILES), tuple(commits))
        self._asked_at, self._rest_seconds = now.steady, (time.monotonic() - began) / _SHARE_OF_TIME
        yield Event(_SENSOR, _SENSOR, state, now)


FEATURE = ActiveCheckout
