"""Carries out clicks, and what the authority has granted. Whatever may block gets a thread."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from ...core.beliefs.moment import Moment
from ...core.engine.alerts import Hold, Notice
from ...core.engine.authority import Decision
from ...core.engine.clicks import Click, Handler
from ...core.engine.engine import Engine
from ...core.engine.feature import parts_of
from ...core.engine.menu import Action
from ...core.errors import InputError
from ...core.features.view import build_view
from ...core.formats.text import one_line
from ...core.system.folders import Folders
from ..backends.base import Notification, Tray
from .background import Background, log
from .controls import Controls
from .visibility import SEND_TEST, TEST_NOTIFICATION

_HOLD, _NOTIFY = "hold ", "notify "


class Actions:
    """It belongs to the worker's thread; `post` hands that thread a job."""

    def __init__(
        self, folders: Folders, engine: Engine, tray: Tray, post: Callable[[Callable[[], object]], None]
    ) -> None:
        def post_outcome(outcome: Callable[[], object]) -> None:
            self._outcomes.put(outcome)
            post(self._take_outcomes)

        # Apart from the worker's inbox, so that `close` can still take in what the desktop answered.
        self._outcomes: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self.background = Background(post_outcome)
        self.controls = next(feature for feature in engine.features if isinstance(feature, Controls))
        self._folders = folders
        self._engine = engine
        self._tray = tray
        self._one_notification_at_a_time = threading.Lock()
        self._choices = {name: choose for each in engine.features for name, choose in each.choices().items()}
        self._handlers = {each.name: each for each in parts_of(map(type, engine.features), Handler)}

    def click(self, action: Action, now: Moment) -> None:
        self.controls.unseen_failure = None
        if action.name == "quit":
            self._tray.stop()
        elif action == SEND_TEST:
            self._notify(TEST_NOTIFICATION, log.warning)
        elif action.name not in self._choices.keys() | self._handlers.keys():
            raise InputError(f"this tray knows no action '{one_line(action.name, 40)}'; restart it")
        if choose := self._choices.get(action.name):
            choose(action.argument, now)
        if action.name in self._handlers:
            self._handle(action, self.report_failure)

    def carry_out(self, decision: Decision) -> None:
        subject, notice = decision.subject, decision.notice
        if not decision.granted:
            return
        if not decision.is_retry:
            log.info("%s: %s", subject.name, decision.reason)
        failed = partial(self._note_failure, decision, f"Could not {subject.aim}.")
        if isinstance(subject, Hold):
            self._change_hold(subject, failed, stops=decision.stops)
        elif decision.stops:
            withdraw = partial(self._tray.withdraw, subject.name)
            self.background.start(_NOTIFY + subject.name, withdraw, failed, in_turn=True)
        elif notice:
            failed = partial(self._note_failure, decision, f"Could not show “{notice.title}”.")
            icon = None
            with suppress(Exception):  # a warning goes out even while the view cannot be built
                icon = build_view(self._engine.features, self._engine.snapshot, submenus=False).icon
            key = subject.name if subject.can_be_withdrawn else ""
            notification = Notification(notice, subject.vital, icon, key)
            self._notify(notification, failed, lambda _: self._engine.shown(decision))
        elif subject.action:
            self._handle(subject.action(self._engine.snapshot), failed)

    def report_failure(self, failure: str) -> None:
        """The menu has closed, so it would go unseen there."""

        def seen(_: str | None) -> None:
            if self.controls.unseen_failure == failure:
                self.controls.unseen_failure = None

        self.controls.unseen_failure = failure
        self.controls.say(failure)
        self._notify(Notification(Notice("Tidelamp could not do that", failure)), log.warning, seen)

    def close(self) -> None:
        notifying = [name for name in self.background.running() if name.startswith(_NOTIFY)]
        self.background.finish(notifying, seconds=2)
        self._take_outcomes()
        for decision in (ended := self._engine.close()):
            self.carry_out(decision)
        self.background.finish([_NOTIFY + each.subject.name for each in ended], seconds=0.5)
        if self.background.running():
            from ..desktop.screen import close_dialogs

            close_dialogs()
            waited_for = [_HOLD + each.subject.name for each in ended]
            waited_for += (name for name, each in self._handlers.items() if each.must_finish)
            self.background.finish(waited_for, seconds=5)

    def _take_outcomes(self) -> None:
        while not self._outcomes.empty():
            self._outcomes.get()()

    def _change_hold(self, hold: Hold, failed: Callable[[str], None], *, stops: bool) -> None:
        def not_started(cause: str) -> None:
            failed(cause)
            # The engine takes it for ended, so a later start that waited its turn must end too.
            self._change_hold(hold, failed, stops=True)

        work, on_failure = (hold.stop, failed) if stops else (hold.start, not_started)
        self.background.start(_HOLD + hold.name, work, on_failure, in_turn=True)

    def _handle(self, action: Action, failed: Callable[[str], None]) -> None:
        from ..desktop import screen

        def done(message: str | None) -> None:
            self._engine.files_changed = True
            self.controls.say(message)

        handler = self._handlers[action.name]
        if action.name in self.background.running() and not handler.repeatable:
            failed("the last click of that kind is still under way; let it finish first")
        else:
            click = Click(action.argument, self._folders, screen, self._engine.snapshot)
            self.background.start(action.name, partial(handler.run, click), failed, done)

    def _notify(
        self,
        notification: Notification,
        failed: Callable[[str], None],
        done: Callable[[str | None], None] | None = None,
    ) -> None:
        def notify() -> None:
            with self._one_notification_at_a_time:
                self._tray.notify(notification)

        key = notification.key
        self.background.start(_NOTIFY + key, notify, failed, done, in_turn=bool(key))

    def _note_failure(self, decision: Decision, text: str, cause: str) -> None:
        if not decision.is_retry:
            log.warning("%s failed: %s", decision.subject.name, cause)
        self._engine.failed(decision, text, cause)
