"""Keeps the active workspace's branch, uncommitted files and latest commits at hand, and stores none."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from ...activity.kinds import FOUND
from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Tick
from ...engine.sampler import Sensor
from ...errors import TidelampError
from ...git.work import Checkout
from ...times import DAY, MINUTE
from ..workspaces.state import WORKSPACES, WorkspacesState
from ..workspaces.workspace import OWN_FILES
from .state import CheckoutState

_SENSOR = "checkout"
_PERIOD_SECONDS = 30 * MINUTE  # a commit, a changed file, a hook or a command brings a look sooner
_SHARE_OF_TIME = 0.005  # the most that asking git may take, however many hooks ring
_LOOK_BACK_SECONDS, _MOST_COMMITS = 400 * DAY, 300


class ActiveCheckout(Feature):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = CheckoutState()
        self._inbox = context.bus.subscribe(1, topics=(WORKSPACES,))
        self._wanted = self._asked = cast("Path | None", None)
        self._resting_until = 0.0
        self._is_owed = False

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, _PERIOD_SECONDS, follows_files=True)]

    def update(self, tick: Tick) -> None:
        for event in tick.events.get(_SENSOR, ()):
            self.state = cast(CheckoutState, event.value)
        has_moved = _path_of(tick.snapshot.of(WorkspacesState)) != self._wanted
        self._is_owed |= FOUND in tick.events and _SENSOR not in tick.events
        is_due = self._is_owed and tick.snapshot.moment.steady >= self._resting_until
        if (is_due or (has_moved and WORKSPACES in tick.events)) and self.context.wake:
            self._is_owed = False
            self.context.wake([_SENSOR])

    def seconds_until_due(self, now: Moment) -> float | None:
        return max(1, self._resting_until - now.steady) if self._is_owed else None

    def _read(self, now: Moment) -> Iterator[Event]:
        for event in self._inbox.take()[0]:
            self._wanted = _path_of(cast(WorkspacesState, event.value))
        self._is_owed = self._wanted == self._asked and now.steady < self._resting_until
        if self._is_owed:
            return
        self._asked, began, state = self._wanted, time.monotonic(), CheckoutState(self._wanted)
        with suppress(TidelampError, OSError):
            if self._wanted and (checkout := Checkout.at(self._wanted)):
                commits = checkout.own_commits(now.wall - _LOOK_BACK_SECONDS, _MOST_COMMITS)
                state = CheckoutState(self._wanted, checkout.changes(OWN_FILES), tuple(commits))
        self._resting_until = now.steady + (time.monotonic() - began) / _SHARE_OF_TIME * bool(self._wanted)
        yield Event(_SENSOR, _SENSOR, state, now)


def _path_of(state: WorkspacesState) -> Path | None:
    active = state.active
    return active.workspace.path if active and active.available and not active.workspace.is_default else None


FEATURE = ActiveCheckout
