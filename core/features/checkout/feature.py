"""Keeps the active workspace's branch, uncommitted files and latest commits at hand, and stores none."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import cast

from ...activity.kinds import FOUND
from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Tick
from ...engine.sampler import Sensor
from ...errors import TidelampError
from ...formats.times import DAY, MINUTE
from ...git.work import Checkout
from ..workspaces.state import WORKSPACES, WorkspacesState
from ..workspaces.workspace import OWN_FILES
from .state import CheckoutState

_SENSOR = "checkout"
_PERIOD_SECONDS = 30 * MINUTE  # a commit, a changed file, a hook or a command brings a look sooner
_SHARE_OF_TIME = 0.005  # the most that asking git may take, however many files change
_REST_AFTER_RING_SECONDS = 30  # most hooks and commands change nothing in the repository
_LOOK_BACK_SECONDS, _MOST_COMMITS = 400 * DAY, 300


class ActiveCheckout(Feature):
    only_for_submenus = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = CheckoutState()
        self._inbox = context.bus.subscribe(1, topics=(WORKSPACES,))
        self._listed = WorkspacesState()  # the sensor's own copy, which is a step ahead of the snapshot
        self._asked_about: Path | None = None
        self._asked_at = self._rest_seconds = 0.0
        self._due_at = inf

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, _PERIOD_SECONDS)]

    def update(self, tick: Tick) -> None:
        path = _path_of(tick.snapshot.of(WorkspacesState))
        if answers := tick.events.get(_SENSOR):
            self.state = state = cast(CheckoutState, answers[-1].value)
            self._due_at, self._asked_about = inf, state.path
        if path != self._asked_about:
            self._due_at = 0
        elif path and not answers and (FOUND in tick.events or tick.files_changed):
            rest = max(self._rest_seconds, 0 if FOUND in tick.events else _REST_AFTER_RING_SECONDS)
            self._due_at = min(self._due_at, self._asked_at + rest)
        if tick.snapshot.moment.steady >= self._due_at and self.context.is_tray:
            self._due_at, self._asked_about = inf, path
            self.context.wake([_SENSOR])

    def seconds_until_due(self, now: Moment) -> float | None:
        return None if self._due_at == inf else max(1, self._due_at - now.steady)

    def _read(self, now: Moment) -> Iterator[Event]:
        for event in self._inbox.take()[0]:
            self._listed = cast(WorkspacesState, event.value)
        began, state = time.monotonic(), CheckoutState(_path_of(self._listed))
        with suppress(TidelampError, OSError):
            if state.path and (checkout := Checkout.at(state.path)):
                commits = checkout.own_commits(now.wall - _LOOK_BACK_SECONDS, _MOST_COMMITS)
                state = CheckoutState(state.path, checkout.changes(OWN_FILES), tuple(commits))
        self._asked_at, self._rest_seconds = now.steady, (time.monotonic() - began) / _SHARE_OF_TIME
        yield Event(_SENSOR, _SENSOR, state, now)


def _path_of(state: WorkspacesState) -> Path | None:
    active = state.active
    return active.workspace.path if active and active.available and not active.workspace.is_default else None


FEATURE = ActiveCheckout
