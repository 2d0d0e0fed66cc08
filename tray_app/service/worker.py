"""The tray's worker thread. It sleeps until a deadline or a job, ticks the engine, and updates the icon."""

import math
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue

from ...core.beliefs.moment import Timekeeper
from ...core.engine.engine import Engine
from ...core.engine.sampler import LOOK_SECONDS
from ...core.engine.view import LOG_PULSE, Action, IconState, Item, View
from ...core.features.catalogue import all_features
from ...core.features.view import build_view
from ...core.system.folders import Folders
from ...core.system.scheduling import release_memory, set_batch_scheduling
from ...core.version import VERSION
from ..backends.base import NO_VIEW, Listener, tray_class
from .actions import Actions, Job
from .controls import QUIT, Controls
from .log import explain, log, say, start_log
from .server import Request, Requests
from .upgrade import Upgrade

_PATIENCE_SECONDS = 0.25  # a slower sensor is not waited for, and wakes the worker when it is done
_SHORTEST_REST_SECONDS = 0.05  # so that a flood of hooks is handled in batches
_LARGEST_BATCH = 1000
_TICKS_BETWEEN_COLLECTIONS = 10
_START_SECONDS, _SHUTDOWN_SECONDS = 5, 10


def _only_tick() -> None:
    """Do nothing. Posting this job brings a tick without rebuilding the submenus."""


class Worker(Listener):
    """Other threads call its public methods, which hand the work to its own thread."""

    def __init__(self, folders: Folders) -> None:
        start_log(folders)
        self._inbox: SimpleQueue[Job | Request | None] = SimpleQueue()  # `None` ends the thread
        self.post = self._inbox.put
        self.tray = tray_class()(self)
        self.upgrade = Upgrade(wake=partial(self.post, _only_tick))
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._has_ticked = threading.Event()
        self._time = Timekeeper()
        features = [*all_features(), Controls]
        self._engine = Engine(folders, features, self._wake, patience_seconds=_PATIENCE_SECONDS)
        self._engine.sampler.clock = self._time.now
        self._actions = Actions(folders, self._engine, self.tray, self.post, self._time.now)
        self._requests = Requests(self._engine, self._actions.click)
        self._ticked_at = 0.0
        self._shown = NO_VIEW  # without submenus
        self._printed = ""  # the status that the terminal was last given in place of an icon
        self._submenus_are_outdated = True

    def start(self) -> None:
        """Start the thread, and wait for its first view, so that the panel never gets an empty menu."""
        self._thread.start()
        self._has_ticked.wait(_START_SECONDS)

    def shut_down(self) -> None:
        self.post(None)
        self._thread.join(_SHUTDOWN_SECONDS)

    def clicked(self, action: Action) -> None:
        self.post(partial(self._actions.click, action))

    def menu_opened(self) -> None:
        for feature in self._engine.features:
            self.post(feature.menu_opened)

    def attached(self) -> None:
        self.post(partial(self._note_icon, None))

    def detached(self, reason: str) -> None:
        self.post(partial(self._note_icon, reason))

    def _note_icon(self, why_no_icon: str | None) -> None:
        self._requests.has_icon, self._requests.why_no_icon = why_no_icon is None, why_no_icon
        if why_no_icon:
            log.warning("no tray icon: %s", why_no_icon)
            say(f"No tray icon: {why_no_icon}", sys.stderr)
            say("Tidelamp keeps running, and attaches when a panel appears. Ctrl+C quits.", sys.stderr)
        else:
            log.info("the icon is in a panel")
            self._actions.controls.welcome_once()

    def _wake(self, sensors: Collection[str]) -> None:
        self.post(partial(self._engine.sampler.read_soon, sensors) if sensors else _only_tick)

    def _run(self) -> None:
        set_batch_scheduling(True)
        try:
            log.info("Tidelamp %s started", VERSION)
            self._tick()
            self._has_ticked.set()
            for feature in self._engine.features:
                feature.start()
            ticks = count()
            while self._do_jobs_until_tick():
                self._tick()
                if next(ticks) % _TICKS_BETWEEN_COLLECTIONS == 0:
                    release_memory()
            self._actions.close()
            log.info("Tidelamp stopped")
        finally:
            self.tray.stop()

    def _tick(self) -> None:
        self._ticked_at, controls = time.monotonic(), self._actions.controls
        running, known_warnings = self._actions.background.running(), self._engine.snapshot.warnings
        try:
            if self.upgrade.wants_restart(busy=bool(running)):
                self.tray.stop()
            controls.upgrade_warning = self.upgrade.warning
            decisions = self._engine.tick(self._time.now(), running_actions=running)
            for decision in decisions:
                self._actions.carry_out(decision)
            self._show()
            self._requests.answer(decisions)
        except Exception as error:  # otherwise the icon would go on showing old readings as true
            self._requests.fail(failure := explain(error))
            self._show_failure(controls.unseen_failure or failure)
            return
        for warning in self._engine.snapshot.warnings:
            if warning not in known_warnings:
                log.warning("%s", warning)
                say(f"warning: {warning}", sys.stderr)

    def _show(self) -> None:
        """Update the icon and the menu. Submenus are seldom open, so they are built only when needed."""
        build = partial(build_view, self._engine.features, self._engine.snapshot)
        before, self._shown = self._shown, build(submenus=False)
        has_same_rows = [item.key for item in before.menu] == [item.key for item in self._shown.menu]
        if has_same_rows and not self._submenus_are_outdated:
            self.tray.show(self._shown, build)
        else:
            self.tray.show(build())
        self._submenus_are_outdated = False
        if self._requests.why_no_icon and self._shown.tooltip != self._printed:
            self._printed = self._shown.tooltip
            say(self._printed.replace("\n", " | "), sys.stdout)

    def _show_failure(self, failure: str) -> None:
        """Show a hollow icon, and a menu with only what works without a tick."""
        menu = (Item("message", failure), Item("pulse", "Log pulse", LOG_PULSE), QUIT)
        self._shown = View(IconState(self._shown.icon.cycle, None, attention=True), failure, menu)
        self.tray.show(self._shown)

    def _do_jobs_until_tick(self) -> bool:
        """Do the jobs that arrive until a tick is due. Return false when it is time to end."""
        due_at = self._ticked_at + min(self._longest_rest(), self._engine.seconds_until_due() or math.inf)
        with suppress(Empty):
            for _ in range(_LARGEST_BATCH):
                job = self._inbox.get(timeout=max(0, due_at - time.monotonic()))
                if job is None:
                    return False
                rest = _SHORTEST_REST_SECONDS if self._do(job) else self._longest_rest()
                if any(request.message["do"] == "line" for request in self._requests.waiting):
                    break  # a shell's prompt is waiting
                due_at = min(due_at, self._ticked_at + rest)
        return True

    def _longest_rest(self) -> float:
        """Return the longest time between ticks. It is shorter while a status bar follows the tray."""
        rest = self._engine.sampler.seconds_until_due(self._engine.snapshot.moment)
        return min(rest, LOOK_SECONDS) if self._requests.waiting else rest

    def _do(self, job: Job | Request) -> bool:
        """Do a job or take a request, and return whether a tick must follow."""
        self._submenus_are_outdated |= job is not _only_tick
        if isinstance(job, Request):
            return self._requests.take(job)
        try:
            job()
        except Exception as error:
            self._actions.report_failure(explain(error))
        return True
