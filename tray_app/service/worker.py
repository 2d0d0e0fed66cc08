"""The one worker. It sleeps until the next deadline or job, ticks the engine, and hands the tray its view."""

import gc
import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import count
from queue import Empty, SimpleQueue

from ...core.beliefs.moment import Timekeeper
from ...core.engine.engine import Engine
from ...core.engine.icon_state import IconState
from ...core.engine.menu import LOG_PULSE, SHOW_MENU, Action, Item
from ...core.engine.sampler import LOOK_SECONDS
from ...core.engine.snapshot import Snapshot
from ...core.engine.view import View
from ...core.errors import TidelampError
from ...core.features.catalogue import all_features
from ...core.features.view import build_view
from ...core.system.folders import Folders
from ...core.system.threads import wait_turns
from ...core.version import VERSION
from ..backends.base import TITLE, Tray
from .actions import Actions
from .background import explain, log
from .controls import QUIT, Controls, welcome_rows
from .log_file import start_log
from .menu_dialog import choose_action
from .requests import Requests
from .server import Request
from .terminal import Terminal
from .upgrade import Upgrade
from .welcome import NOTICE, SHOW_WELCOME

Job = Callable[["Worker"], object]

_PATIENCE_SECONDS = 0.25  # what is slower than this wakes the worker when it is done
_SHORTEST_REST_SECONDS = 0.05  # a flood of hooks is taken in batches
_LARGEST_BATCH = 1000
# Python seldom makes a full collection, and only that empties its free lists, which grow by megabytes.
_TICKS_BETWEEN_COLLECTIONS = 200


def _news(_: "Worker") -> None:
    """A job that only brings a tick."""


class Worker:
    """Other threads only put jobs and requests in `inbox`; `None` ends it."""

    def __init__(self, folders: Folders, tray: Tray, inbox: "SimpleQueue[Job | Request | None]") -> None:
        start_log(folders)
        self._tray = tray
        self._inbox = inbox
        self._time = Timekeeper()
        self._terminal = Terminal()
        self._engine = Engine(
            folders, [*all_features(), Controls], self._wake, patience_seconds=_PATIENCE_SECONDS
        )
        self._engine.sampler.clock = self._time.now
        self._actions = Actions(folders, self._engine, tray, post=lambda job: inbox.put(lambda _: job()))
        self._requests = Requests(self._engine, self.click)
        self.upgrade = Upgrade(wake=lambda: self._wake(()))
        self._ticked_at = 0.0
        self._shown = View(IconState(0, None), "", ())  # without submenus
        self._submenus_are_outdated = True

    def run(self, on_first_snapshot: Callable[[], None]) -> None:
        wait_turns()
        log.info("Tidelamp %s started", VERSION)
        self._tick(on_first_snapshot)
        self._start()
        ticks = count(1)
        while self._take_jobs():
            self._tick()
            if next(ticks) % _TICKS_BETWEEN_COLLECTIONS == 0:
                gc.collect()
        self._terminal.end_line()
        self._actions.close()
        log.info("Tidelamp stopped")

    def view(self) -> View:
        """From any thread."""
        return build_view(self._engine.features, self._engine.snapshot)

    def click(self, action: Action) -> None:
        if action == SHOW_MENU:
            self._offer(action.name, TITLE, self.view().menu)
        elif action == SHOW_WELCOME:
            self._offer(action.name, NOTICE.title, welcome_rows(self._engine.snapshot))
        else:
            self._carry_out(action)

    def _offer(self, name: str, title: str, menu: Sequence[Item]) -> None:
        def ask() -> None:
            from ..desktop import screen

            if action := choose_action(screen, title, menu):
                self._inbox.put(lambda worker: worker.click(action))

        if name not in self._actions.background.running():
            self._actions.background.start(name, ask, self._actions.report_failure)

    def _carry_out(self, action: Action) -> None:
        with suppress(Exception):  # a pulse is logged even while the view cannot be built
            self._actions.controls.expect_answer(action, self.view().menu)
        self._actions.click(action, self._time.now())

    def menu_opened(self) -> None:
        for feature in self._engine.features:
            feature.menu_opened()

    def attached(self) -> None:
        log.info("the icon is in a panel")
        self._terminal.attached()
        self._requests.has_icon = True
        self._actions.controls.welcome_once()

    def detached(self, reason: str) -> None:
        log.warning("no tray icon: %s", reason)
        self._terminal.detached(reason)
        self._requests.has_icon, self._requests.why_no_icon = False, reason

    def _start(self) -> None:
        self.upgrade.prepare()
        # A click must not depend on the files still being there.
        for start in (
            partial(import_module, "..desktop.screen", __package__),
            *(f.start for f in self._engine.features),
        ):
            with suppress(TidelampError):  # they have changed already
                start()

    def _wake(self, sensors: Collection[str]) -> None:
        self._inbox.put((lambda _: self._engine.sampler.read_soon(sensors)) if sensors else _news)

    def _tick(self, on_snapshot: Callable[[], None] = lambda: None) -> None:
        self._ticked_at, controls = time.monotonic(), self._actions.controls
        running, warned_of = self._actions.background.running(), self._engine.snapshot.warnings
        try:
            if self.upgrade.wants_restart(busy=bool(running)):
                self._tray.stop()
            controls.upgrade_warning = self.upgrade.warning
            decisions = self._engine.tick(self._time.now(), running_actions=running)
            on_snapshot()
            for decision in decisions:
                self._actions.carry_out(decision)
            self._show(self._engine.snapshot)
            self._requests.answer(decisions)
        except Exception as error:  # a lamp that froze would go on showing old readings as true
            self._requests.fail(failure := explain(error))
            self._show_failure(controls.unseen_failure or failure)
            return
        for warning in self._engine.snapshot.warnings:
            if warning not in warned_of:
                log.warning("%s", warning)
                self._terminal.say(f"warning: {warning}")

    def _show(self, snapshot: Snapshot) -> None:
        """Submenus change on every tick and are seldom open, so they are built when somebody looks."""
        before, self._shown = self._shown, build_view(self._engine.features, snapshot, submenus=False)
        whole = partial(build_view, self._engine.features, snapshot)
        if self._submenus_are_outdated or _keys(before) != _keys(self._shown):
            self._tray.show(whole())
        else:
            self._tray.show_later(self._shown, whole)
        self._submenus_are_outdated = False
        self._terminal.show(self._shown.tooltip)

    def _show_failure(self, failure: str) -> None:
        """Logging a pulse needs no new snapshot."""
        menu = (Item("message", failure), Item("pulse", "Log pulse", LOG_PULSE), QUIT)
        self._shown = View(IconState(self._shown.icon.cycle, None, attention=True), failure, menu)
        self._tray.show(self._shown)

    def _take_jobs(self) -> bool:
        """Wait until there is a reason to tick, doing the jobs that arrive. False when it is time to end."""
        soonest = min(self._longest_rest(), self._engine.seconds_until_due() or math.inf)
        wanted_at = self._ticked_at + soonest
        with suppress(Empty):
            for _ in range(_LARGEST_BATCH):
                job = self._inbox.get(timeout=max(0, wanted_at - time.monotonic()))
                if job is None:
                    return False
                rest = _SHORTEST_REST_SECONDS if self._do(job) else self._longest_rest()
                if self._requests.is_awaited_by_prompt:
                    break
                wanted_at = min(wanted_at, self._ticked_at + rest)
        return True

    def _longest_rest(self) -> float:
        rest = self._engine.sampler.seconds_until_due(self._engine.snapshot.moment)
        return min(rest, LOOK_SECONDS) if self._requests.is_followed else rest

    def _do(self, job: Job | Request) -> bool:
        """Whether it calls for a tick."""
        self._submenus_are_outdated |= job is not _news  # any other job can change any row
        try:
            if isinstance(job, Request):
                return self._requests.take(job)
            job(self)
        except Exception as error:
            if isinstance(job, Request):
                job.reply({"error": explain(error)})
            else:
                self._actions.report_failure(explain(error))
        return True


def _keys(view: View) -> list[str]:
    return [item.key for item in view.menu]
