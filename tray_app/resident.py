"""The running tray's state: the lamp, what surrounds it, and what clicks and decisions do to them.

Everything here runs on the worker's thread; other threads reach it through `post`.
"""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from ..core.beliefs.moment import Moment, Timekeeper
from ..core.beliefs.notable import NotableEvent
from ..core.body.lamp import Lamp
from ..core.body.records import FAILED, Entry
from ..core.body.snapshot import Snapshot
from ..core.engine.menu import LOG_PULSE, Action
from ..core.errors import InputError, TidelampError
from ..core.features.felt.atmospheres import picked_from
from ..core.features.pause.pause import Pause
from ..core.folders import Folders
from ..core.sensors.machine import machine_sensors
from ..core.situation.authority import Decision
from ..core.situation.plans import FIRST_RUN, SCAN_PATTERNS, Notice
from ..core.text import one_line
from ..core.times import MINUTE
from .desk import Desk
from .hosts.base import Tray
from .menu.surroundings import Surroundings
from .service.background import Background, log

_PATIENCE_SECONDS = 0.25  # what is slower than this wakes the worker when it is done
_NOTIFY_PAUSES = (3, 20)  # at login the notification service can come up after us
_JOURNAL_ACTIONS = (LOG_PULSE.name, "pulse_with_note", "undo_pulse")


class Wishes:
    """What the next tick has been asked to do."""

    def __init__(self) -> None:
        self.sensors: set[str] = set()
        self.rung = False
        self.hurried = False
        self.happenings: list[NotableEvent] = []


class Resident:
    def __init__(self, folders: Folders, tray: Tray, post: Callable[[Callable[[], None]], None]) -> None:
        self.has_icon: bool | None = None  # `None` until the backend has said
        self.unseen_failure: str | None = None  # until a notification shows it, or the next click
        self.wishes = Wishes()
        self.lamp = Lamp(
            folders,
            machine_sensors(),
            wake=lambda sensors: post(partial(self.read, sensors)),
            patience_seconds=_PATIENCE_SECONDS,
        )
        self.desk = Desk(folders)
        self._folders = folders
        self._tray = tray
        self._post = post
        self._background = Background()
        self._one_notification_at_a_time = threading.Lock()

    def tick(self, now: Moment) -> tuple[Snapshot, Surroundings, list[Decision]]:
        wishes, self.wishes = self.wishes, Wishes()
        snapshot, decisions = self.lamp.tick(
            now, read=wishes.sensors, rung=wishes.rung, hurried=wishes.hurried, happenings=wishes.happenings
        )
        if self.unseen_failure:
            warnings = (self.unseen_failure, *snapshot.warnings)
            snapshot = snapshot._replace(warnings=warnings, unseen_failure=True)
        for decision in decisions:
            if decision.granted:
                self._carry_out(decision, snapshot)
        scanning = SCAN_PATTERNS in self._background.running()
        around = self.desk.surroundings(snapshot, rung=wishes.rung, scanning_patterns=scanning)
        return snapshot, around, decisions

    @property
    def busy(self) -> bool:
        """Whether a dialog, an errand or a notification is under way."""
        return bool(self._background.running())

    def report_failure(self, failure: str) -> None:
        """The menu has closed, so it would go unseen there."""
        self.unseen_failure = failure
        self.desk.say(failure)
        log.warning("%s", failure)
        self._notify(Notice("Tidelamp could not do that", failure), "answer", urgent=False)

    def read(self, sensors: Collection[str]) -> None:
        self.wishes.sensors.update(sensors)

    def welcome_once(self) -> None:
        if self.desk.begin_welcome():
            self.wishes.happenings.append(NotableEvent(FIRST_RUN, "The icon appeared for the first time."))

    def click(self, action: Action) -> None:
        body, self.unseen_failure = self.lamp.body, None
        match action.name, action.argument:
            case ("quit", _):
                self._tray.stop()
            case ("pause", minutes):
                body.pause = Pause.begun(float(minutes) * MINUTE, Timekeeper().now())
                self.lamp.save()
            case ("atmosphere", name):
                body.picked_atmosphere = picked_from(name)
                self.lamp.save()
            case ("end_welcome", answer):
                self.desk.end_welcome()
                if answer:
                    self._run_errand(Action("login", "on"))
            case _:
                if not self._run_errand(action):
                    self.report_failure("the last click of that kind is still under way; let it finish first")

    def close(self) -> None:
        self.lamp.close()
        if self._background.running():
            from .desktop.dialogs import close_dialogs

            close_dialogs()
            self._background.finish(_JOURNAL_ACTIONS, seconds=5)

    def _run_errand(self, action: Action) -> bool:
        """Whether it was started."""
        from .errands import Errands

        errand = getattr(Errands(self._folders, self.lamp.workspaces.latest_scan), action.name, None)
        if errand is None or action.name.startswith("_"):
            raise InputError(f"this tray knows no action '{one_line(action.name, 40)}'; restart it")
        if action.name != LOG_PULSE.name and action.name in self._background.running():  # one dialog each
            return False
        self._background.start(
            action.name,
            partial(errand, action.argument),
            lambda message, failure: self._post(partial(self._errand_done, message, failure)),
        )
        return True

    def _errand_done(self, message: str | None, failure: str | None) -> None:
        self.wishes.rung = True
        self.desk.say(message)
        if failure:
            self.report_failure(failure)

    def _carry_out(self, decision: Decision, snapshot: Snapshot) -> None:
        action, view = decision.intention.plan.action, snapshot.workspace
        log.info("%s: %s", action, decision.reason)
        if decision.notice:
            self._notify(decision.notice, action, urgent=decision.urgent)
        elif action == SCAN_PATTERNS and view and view.available and not view.workspace.is_default:
            self._run_errand(Action(SCAN_PATTERNS, str(view.workspace.path)))
        else:
            self._note_failure(action, "Could not scan for patterns.", "no workspace is added and in reach")

    def _notify(self, notice: Notice, action: str, *, urgent: bool) -> None:
        def show() -> None:
            with self._one_notification_at_a_time:
                self._tray.notify(notice.title, notice.body, urgent=urgent)

        def keep_trying() -> None:
            for pause in _NOTIFY_PAUSES:
                with suppress(TidelampError):
                    return show()
                time.sleep(pause)
            return show()

        def done(_: str | None, failure: str | None) -> None:
            if failure:
                self._post(partial(self._note_failure, action, f"Could not show “{notice.title}”.", failure))
            elif notice.body == self.unseen_failure:
                self._post(partial(self._note_seen, notice.body))

        self._background.start("notify", keep_trying, done)

    def _note_seen(self, failure: str) -> None:
        if failure == self.unseen_failure:
            self.unseen_failure = None

    def _note_failure(self, action: str, text: str, cause: str) -> None:
        log.warning("%s failed: %s", action, cause)
        entry = Entry(time.time(), FAILED, action, text, (f"It failed because {cause}.",))
        self.lamp.body.records.chronology.append(entry)
