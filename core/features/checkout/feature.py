"""Keeps the active project's branch, uncommitted files and latest commits at hand, and stores none."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from ...activity.kinds import FOUND
from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Feature, Tick
from ...engine.sampler import Sensor
from ...errors import TidelampError
from ...formats.times import DAY, MINUTE
from ...git.work import Checkout, Commit, Uncommitted
from ..workspaces.registry import Workspaces
from ..workspaces.watcher import WORKSPACES, WorkspacesState
from ..workspaces.workspace import OWN_FILES

_SENSOR = "checkout"
_PERIOD_SECONDS = 30 * MINUTE  # a commit, a scan that finds changes or an open menu brings a look sooner
_REST_SECONDS = 5 * MINUTE  # after a hook or a command, most of which change nothing in the repository
_FRESH_SECONDS = 10  # an answer serves the menu for so long
_LOOK_BACK_SECONDS, _MAX_COMMITS = 400 * DAY, 300


class CheckoutState(NamedTuple):
    """Holds what the feature publishes."""

    path: Path | None = None  # of the project that git was asked about
    changes: Uncommitted | None = None  # `None` outside a repository, and when git fails
    commits: tuple[Commit, ...] = ()  # the user's own, oldest first
    asked_at: float = 0

    def at(self, path: Path | None) -> "CheckoutState":
        """Return the state if it is about `path`. Just after a switch of project, return an empty one."""
        return self if path == self.path else CheckoutState()


class ActiveCheckout(Feature):
    state = CheckoutState()
    _asked_about: Path | None = None  # it is ahead of the state while an answer is awaited
    _asked_at = 0.0

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, _PERIOD_SECONDS)]

    def update(self, tick: Tick) -> None:
        """Take git's answer, and ask again for another project or if files may have changed."""
        active = tick.snapshot.of(WorkspacesState).active
        project = active.workspace if active and active.available else None
        path = project.path if project and not project.is_default else None
        if answers := tick.events.get(_SENSOR):
            self.state = state = cast(CheckoutState, answers[-1].value)
            self._asked_about, self._asked_at = state.path, state.asked_at
        # The answer may be newer than the snapshot, and then asking again would only bring the same one.
        is_other = WORKSPACES in tick.events and path != self._asked_about
        may_be_old = tick.files_changed and abs(tick.snapshot.now - self._asked_at) >= _REST_SECONDS
        has_news = path and not answers and (FOUND in tick.events or may_be_old)
        if self.context.is_tray and (is_other or has_news):
            self._asked_about = path
            self.context.wake([_SENSOR])

    def menu_opened(self) -> None:
        if self._asked_about and abs(time.time() - self._asked_at) >= _FRESH_SECONDS:
            self.context.wake([_SENSOR])

    def _read(self, now: Moment) -> Iterator[Event]:
        active = Workspaces(self.context.folders).active()
        path = active.path if not active.is_default and active.is_available() else None
        state = CheckoutState(path, asked_at=now.wall)
        with suppress(TidelampError, OSError):
            if path and (checkout := Checkout.at(path)):
                commits = checkout.own_commits(now.wall - _LOOK_BACK_SECONDS, _MAX_COMMITS)
                state = CheckoutState(path, checkout.changes(OWN_FILES), tuple(commits), now.wall)
        yield Event(_SENSOR, _SENSOR, state, now)


FEATURE = ActiveCheckout
