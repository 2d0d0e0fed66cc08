"""The one worker. It sleeps until the next deadline or command, ticks, and hands the tray a new view."""

import gc
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue

from ...core.beliefs.moment import Timekeeper
from ...core.beliefs.quantities import BATTERY_PERIOD_SECONDS
from ...core.body.snapshot import Snapshot
from ...core.features.battery import sensor as battery
from ...core.folders import Folders
from ...core.threads import wait_turns
from ..hosts.base import Tray
from ..menu.surroundings import Surroundings
from ..menu.view import broken_view, build_view, glance_at, outline_of
from ..resident import Resident
from .background import explain, log
from .requests import Calls
from .server import Call
from .terminal import Terminal
from .upgrade import Upgrade

Job = Callable[["Worker"], object]

_SHORTEST_REST_SECONDS = 0.05  # a flood of hooks is taken in batches
_LARGEST_BATCH = 1000
# Python seldom makes a full collection, and only that empties its free lists, which grow by megabytes.
_TICKS_BETWEEN_COLLECTIONS = 200
_SETTLE_SECONDS = 2  # a battery changes its state a moment after the adapter does


class Worker:
    """Other threads only put jobs and calls in `inbox`; `None` ends it."""

    def __init__(self, folders: Folders, tray: Tray, inbox: "SimpleQueue[Job | Call | None]") -> None:
        self.terminal = Terminal()
        self.resident = Resident(folders, tray, post=lambda work: inbox.put(lambda _: work()))
        self.upgrade = Upgrade(wake=lambda: inbox.put(lambda _: None))
        self._calls = Calls(self.resident)
        self._tray = tray
        self._inbox = inbox
        self._time = Timekeeper()
        self._ticked_at = self._reading_due_at = 0.0
        self._outline: object = None
        self._warnings: tuple[str, ...] = ()

    def first_tick(self) -> None:
        """Just enough for the icon. The rest is read a moment later, while the panel draws it."""
        self.resident.wishes.hurried = True
        self.tick()
        self._inbox.put(lambda worker: worker.upgrade.prepare())

    def run(self) -> None:
        wait_turns()
        ticks = count(1)
        while self._take_jobs():
            self.tick()
            if next(ticks) % _TICKS_BETWEEN_COLLECTIONS == 0:
                gc.collect()
        self.terminal.end_line()
        self.resident.close()

    def tick(self) -> None:
        self._ticked_at = time.monotonic()
        if not 0 < self._reading_due_at - self._ticked_at <= BATTERY_PERIOD_SECONDS:
            self._reading_due_at = self._ticked_at + BATTERY_PERIOD_SECONDS
            self.resident.read([battery.SENSOR])
        try:
            if self.upgrade.wants_restart(busy=self.resident.busy):
                self._tray.stop()
            snapshot, around, decisions = self.resident.tick(self._time.now())
            if self.upgrade.warning:
                snapshot = snapshot._replace(warnings=(self.upgrade.warning, *snapshot.warnings))
            self._present(snapshot, around)
            self._calls.answer(snapshot, around, decisions)
        except Exception as error:  # a lamp that froze would go on showing old readings as true
            self._outline = None
            self._calls.fail(failure := explain(error))
            failure = self.resident.unseen_failure or failure
            self._tray.show(broken_view(self.resident.lamp.body.clock.cycle.cycle_id, failure))
            return
        for warning in snapshot.warnings:
            if warning not in self._warnings:
                log.warning("%s", warning)
                self.terminal.say(f"warning: {warning}")
        self._warnings = snapshot.warnings

    def attached(self) -> None:
        log.info("the icon is in a panel")
        self.terminal.attached()
        self.resident.has_icon = True
        self.resident.welcome_once()

    def detached(self, reason: str) -> None:
        log.warning("no tray icon: %s", reason)
        self.terminal.detached(reason)
        self.resident.has_icon = False

    def plug_changed(self) -> None:
        self.resident.read([battery.SENSOR])
        self._reading_due_at = min(self._reading_due_at, time.monotonic() + _SETTLE_SECONDS)

    def _present(self, snapshot: Snapshot, around: Surroundings) -> None:
        """Submenus change on every tick and are seldom open, so they are built when somebody looks."""
        glance = glance_at(snapshot, around)
        before, self._outline = self._outline, (len(glance.menu), around, outline_of(snapshot))
        if before != self._outline:
            self._tray.show(build_view(snapshot, around))
        else:
            self._tray.show_later(glance, partial(build_view, snapshot, around))
        self.terminal.show(glance.tooltip)

    def _take_jobs(self) -> bool:
        """Wait until there is a reason to tick, doing the jobs that arrive. False when it is time to end."""
        wanted_at = self._next_deadline()
        with suppress(Empty):
            for _ in range(_LARGEST_BATCH):
                job = self._inbox.get(timeout=max(0, wanted_at - time.monotonic()))
                if job is None:
                    return False
                if self._do(job):
                    wanted_at = min(wanted_at, self._ticked_at + _SHORTEST_REST_SECONDS)
        return True

    def _do(self, job: Job | Call) -> bool:
        """Whether it calls for a tick."""
        self._outline = None  # a job can change any row
        try:
            if isinstance(job, Call):
                return self._calls.take(job)
            job(self)
        except Exception as error:
            if isinstance(job, Call):
                job.reply({"error": explain(error)})
            else:
                self.resident.report_failure(explain(error))
        return True

    def _next_deadline(self) -> float:
        now, deadlines = time.monotonic(), [self._reading_due_at]
        if self.resident.desk.confirming_until > self._ticked_at:
            deadlines.append(self.resident.desk.confirming_until)
        if (reminder := self.resident.lamp.scheduler.next_due) is not None:
            deadlines.append(now + max(1, reminder - time.time()))
        return min(deadlines)
