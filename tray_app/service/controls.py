"""The tray's own rows, as a feature like any other: warnings, the welcome, Settings and Quit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...core.beliefs.moment import Moment
from ...core.beliefs.notable import NotableEvent
from ...core.engine.alerts import Alert
from ...core.engine.clicks import Handler
from ...core.engine.feature import Context, Feature, Tick
from ...core.engine.icon_state import IconState
from ...core.engine.menu import Action, Item, Menu, MenuRow
from ...core.engine.sampler import LOOK_SECONDS, file_watch
from ...core.engine.snapshot import Snapshot
from ...core.errors import TidelampError
from ...core.features.agents.catalogue import installed_agents
from ...core.features.submenus import JOURNAL, SETTINGS
from ...core.formats.text import count_of, one_line
from ...core.formats.times import HOUR
from ...core.system.files import write_atomically
from ..desktop.autostart.choose import login_item
from . import settings_menu, visibility, welcome
from .upgrade import VERSION_FILE

QUIT = Item("quit", "Quit", Action("quit"))
WELCOMED_FILE = "welcomed"

_FIRST_RUN = "the icon first appeared"
_MESSAGE_SECONDS = 45
_REMARK_LENGTH = 40
_JOURNAL_ROWS = ("pulse", "note", JOURNAL)
_WARNING_ROWS = 8
_WARNING_LENGTH = 200
_END_WELCOME = Item("done", "Done: put the welcome away", Action("end_welcome"))


class ControlsState(NamedTuple):
    starts_at_login: bool = False
    welcoming: bool = False
    message: str | None = None  # the answer to the latest click
    has_unseen_failure: bool = False
    message_under: str = SETTINGS
    installed_agents: Mapping[str, bool] = {}  # and whether each is known to be connected
    other_copy: str | None = None  # the program that starts at login in place of this one


class Controls(Feature):
    parts = (
        Alert(
            "welcome",
            "welcome you",
            notice=lambda _snapshot, _details: welcome.NOTICE,
            occasion=_FIRST_RUN,
            owed_seconds=HOUR,
        ),
        Handler("end_welcome", lambda click: settings_menu.set_login(click) if click.argument else None),
        file_watch("installation", lambda: VERSION_FILE),
        *settings_menu.PARTS,
        *visibility.PARTS,
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = ControlsState()
        self.unseen_failure: str | None = None  # of a click: until a notification shows it, or the next click
        self.upgrade_warning: str | None = None
        self._login = login_item() if context.is_tray else None
        self._welcoming = False
        self._agents: Mapping[str, bool] = {}
        self._was_connecting = False
        self._message: tuple[str | None, float] = (None, 0)
        self._message_under = SETTINGS

    def expect_answer(self, action: Action, menu: Menu) -> None:
        """A click about pulses is answered on the Journal row, and any other on Settings."""
        is_journal = any(_offers(item, action) for item in menu if item.key in _JOURNAL_ROWS)
        self._message_under = JOURNAL if is_journal else SETTINGS
        self.say(None)

    def say(self, message: str | None) -> None:
        self._message = (message and one_line(message, 120), self.context.latest().moment.awake)

    def welcome_once(self) -> None:
        self._agents = dict.fromkeys(installed_agents(), False)
        marker = self.context.folders.data / WELCOMED_FILE
        with suppress(OSError):
            if not marker.exists():
                write_atomically(marker, b"")
                self._welcoming = True
                self.context.notice(NotableEvent(_FIRST_RUN, "The icon appeared for the first time."))

    def update(self, tick: Tick) -> None:
        message, said_at = self._message
        if self._was_connecting:  # only then, because asking loads each agent's link
            with suppress(TidelampError):  # nothing loads once an upgrade has begun
                from ...core.features.agents.connect.targets import connection_state

                self._agents = {
                    each: connection_state(each, self.context.folders).connected for each in self._agents
                }
        self._was_connecting = "connect" in tick.snapshot.running_actions
        login = self._login if self._login and self._login.is_on() else None
        self.state = ControlsState(
            login is not None,
            self._welcoming,
            message if tick.snapshot.moment.awake - said_at < _MESSAGE_SECONDS else None,
            bool(self.unseen_failure),
            self._message_under,
            self._agents,
            login and login.other_copy(),
        )
        self.warnings = tuple(filter(None, (self.upgrade_warning, self.unseen_failure)))

    def seconds_until_due(self, now: Moment) -> float | None:
        return LOOK_SECONDS if self.warnings or self.context.latest().of(ControlsState).message else None

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {"end_welcome": self._end_welcome}

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(attention=icon.attention or snapshot.of(ControlsState).has_unseen_failure)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        state = snapshot.of(ControlsState)
        if state.welcoming:
            yield from (MenuRow(item, under=SETTINGS, slot="first steps") for item in welcome_rows(snapshot))
            yield MenuRow(_END_WELCOME, under=SETTINGS, remark="Welcome, start here", slot="first steps")
        else:
            yield MenuRow(Item("welcome", "Welcome"), welcome_rows, SETTINGS)
        if state.message:
            message = Item("message", state.message)
            remark = one_line(state.message.partition(" · ")[0], _REMARK_LENGTH)
            yield MenuRow(message, under=state.message_under, remark=remark)
        if state.other_copy:
            label = f"Start this copy at login, in place of {one_line(state.other_copy, 80)}"
            move = Item("move login", label, Action("login", "on"))
            yield MenuRow(move, under=SETTINGS, remark="another copy starts at login")
        yield from _warning_rows(snapshot.warnings)
        yield MenuRow(Item(SETTINGS, "Settings"), _settings_rows)
        yield from settings_menu.LAST_ROWS
        yield MenuRow(QUIT)

    def _end_welcome(self, _answer: str, _now: Moment) -> None:
        self._welcoming = False


def welcome_rows(snapshot: Snapshot) -> list[Item]:
    state = snapshot.of(ControlsState)
    return [*welcome.rows(state.starts_at_login, state.installed_agents), *visibility.welcome_rows()]


def _settings_rows(snapshot: Snapshot) -> list[Item]:
    state = snapshot.of(ControlsState)
    login = [] if state.welcoming else [welcome.login_row(state.starts_at_login)]
    return [*login, *settings_menu.switches(snapshot.settings)]


def _warning_rows(warnings: Sequence[str]) -> Iterator[MenuRow]:
    labels = [f"Warning: {one_line(warning, _WARNING_LENGTH)}" for warning in warnings[:_WARNING_ROWS]]
    if rest := len(warnings) - len(labels):
        labels.append(f"and {rest} more; see Settings > Diagnose")
    for n, label in enumerate(labels):
        remark = "" if n else count_of(len(warnings), "warning")
        yield MenuRow(Item(f"warning {n}", label), under=SETTINGS, remark=remark, slot="warning")


def _offers(item: Item, action: Action) -> bool:
    is_it = item.action is not None and item.action.name == action.name
    return is_it or any(_offers(child, action) for child in item.children)
