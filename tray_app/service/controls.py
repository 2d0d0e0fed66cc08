"""The tray's own menu rows and what they do: the welcome, warnings, Settings and Quit.

They are a feature like any other, but live here because they need the desktop.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...core.beliefs.moment import Moment
from ...core.beliefs.notable import NotableEvent
from ...core.engine.alerts import Alert, Notice
from ...core.engine.feature import Click, Context, Feature, Handler, Tick
from ...core.engine.sampler import LOOK_SECONDS, file_watch
from ...core.engine.snapshot import Snapshot
from ...core.engine.view import Action, IconState, Item, Menu, MenuRow, setting_row
from ...core.features.agents.connect.targets import TITLES, connection_state, installed_agents
from ...core.features.catalogue import all_parts
from ...core.features.submenus import JOURNAL, SETTINGS
from ...core.formats.text import count_of, one_line
from ...core.formats.times import HOUR
from ...core.store.settings import Settings
from ...core.store.settings_file import choose_setting, create_settings_file, settings_among
from ...core.system.children import run_child
from ...core.system.files import write_atomically
from ...core.system.launcher import console_command
from ..backends import macos_system
from ..backends.base import EXPLAIN_NO_ICON, TEST_NOTIFICATION
from ..desktop.login_item import login_item
from .upgrade import VERSION_FILE

QUIT = Item("quit", "Quit", Action("quit"))
WELCOME = Notice(
    "Welcome to Tidelamp",
    "The lamp's level is your battery's charge, and a dot on it means that something needs you. "
    "Set it up here, or under Settings in its menu.",
    Action("show_welcome"),
    "Set up",
)
# Empty files in the data folder, each of which records that something was said once.
WELCOMED_FILE, EXPLAINED_FILE = "welcomed", "icon-explained"

_FIRST_RUN = "the icon first appeared"
_MESSAGE_SECONDS = 45
_JOURNAL_ROWS = ("pulse", "note", JOURNAL)
_REMARK_LENGTH, _WARNING_LENGTH, _WARNING_ROWS = 40, 200, 8


class ControlsState(NamedTuple):
    starts_at_login: bool = False
    other_copy: str | None = None  # the program that starts at login in place of this one
    welcoming: bool = False
    installed_agents: Mapping[str, bool] = {}  # and whether each is known to be connected
    message: str | None = None  # the answer to the latest click
    message_under: str = SETTINGS
    has_unseen_failure: bool = False


def _welcome_notice(*_: object) -> Notice:
    return WELCOME


def _set_login(click: Click) -> None:
    item = login_item()
    if click.argument == "off":
        item.turn_off()
        return
    item.turn_on()
    if advice := item.advice():
        click.desktop.show_text("Start at login", advice)


def _choose_setting(click: Click) -> None:
    key, _, word = click.argument.partition("=")
    [setting] = (each for each in settings_among(all_parts()) if each.key == key)
    choose_setting(click.folders, key, setting.checked(word), all_parts())


def _open_settings(click: Click) -> None:
    create_settings_file(click.folders, all_parts())
    click.desktop.open_path(click.folders.settings_file)


def _diagnose(click: Click) -> None:
    click.desktop.show_text("Diagnose", run_child([*console_command(), "doctor"], seconds=120).output)


def _test_mac_notifications(click: Click) -> None:
    macos_system.notify(TEST_NOTIFICATION)
    question = (
        "Did a notification just appear?\n\nIf not, macOS needs you to allow them for Script Editor, "
        "which sends Tidelamp's. Open it, press Run, and choose Allow."
    )
    if click.desktop.ask_yes_no("Notifications", question, "Open Script Editor", "I saw it"):
        macos_system.open_script_editor()


def _explain_no_icon(click: Click) -> None:
    """Say why macOS may show no icon. It is said only once, because some people hide it on purpose."""
    marker = click.folders.data / EXPLAINED_FILE
    if not marker.exists():
        write_atomically(marker, b"")
        text = f"If the menu bar shows no lamp: {macos_system.why_no_icon()}."
        click.desktop.show_text("Tidelamp is running", text)


class Controls(Feature):
    parts = (
        Alert("welcome", "welcome you", notice=_welcome_notice, occasion=_FIRST_RUN, owed_seconds=HOUR),
        file_watch("installation", lambda: VERSION_FILE),
        Handler("login", _set_login),
        Handler("choose", _choose_setting),
        Handler("open_settings", _open_settings),
        Handler("diagnose", _diagnose),
        Handler("allow_notifications", _test_mac_notifications),
        Handler(EXPLAIN_NO_ICON.name, _explain_no_icon),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = self._state = ControlsState()  # clicks change `_state`, and each tick publishes it
        self.unseen_failure: str | None = None  # why a click failed, until the user has seen it
        self.upgrade_warning: str | None = None
        self._login = login_item()
        self._was_connecting = False
        self._message_at = 0.0

    def expect_answer(self, action: Action, menu: Menu) -> None:
        """Choose where the answer to a click will show: under Journal for pulses, else under Settings."""
        is_journal = any(_offers(item, action) for item in menu if item.key in _JOURNAL_ROWS)
        self._state = self._state._replace(message=None, message_under=JOURNAL if is_journal else SETTINGS)

    def say(self, message: str | None) -> None:
        """Show the answer to a click in the menu for a while."""
        self._state = self._state._replace(message=message and one_line(message, 120))
        self._message_at = self.context.latest().moment.awake

    def welcome_once(self) -> None:
        """Find the installed agents, and begin the welcome if the icon has never been shown before."""
        self._state = self._state._replace(installed_agents=dict.fromkeys(installed_agents(), False))
        marker = self.context.folders.data / WELCOMED_FILE
        with suppress(OSError):
            if not marker.exists():
                write_atomically(marker, b"")
                self._state = self._state._replace(welcoming=True)
                self.context.notice(NotableEvent(_FIRST_RUN, "The icon appeared for the first time."))

    def update(self, tick: Tick) -> None:
        agents = self._state.installed_agents
        if self._was_connecting:  # only after such a click, because it reads each agent's settings
            agents = {agent: connection_state(agent, self.context.folders).connected for agent in agents}
        self._was_connecting = "connect" in tick.snapshot.running_actions
        is_recent = tick.snapshot.moment.awake - self._message_at < _MESSAGE_SECONDS
        starts_at_login = self.context.is_tray and self._login.is_on()
        self.state = self._state = self._state._replace(
            starts_at_login=starts_at_login,
            other_copy=self._login.other_copy() if starts_at_login else None,
            installed_agents=agents,
            message=self._state.message if is_recent else None,
            has_unseen_failure=bool(self.unseen_failure),
        )
        self.warnings = tuple(filter(None, (self.upgrade_warning, self.unseen_failure)))

    def seconds_until_due(self, now: Moment) -> float | None:
        return LOOK_SECONDS if self.warnings or self._state.message else None

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {"end_welcome": self._end_welcome}

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(attention=icon.attention or snapshot.of(ControlsState).has_unseen_failure)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        state = snapshot.of(ControlsState)
        if state.welcoming:
            yield from (MenuRow(item, under=SETTINGS, slot="first steps") for item in welcome_rows(snapshot))
            done = Item("done", "Done: put the welcome away", Action("end_welcome"))
            yield MenuRow(done, under=SETTINGS, remark="Welcome, start here", slot="first steps")
        else:
            yield MenuRow(Item("welcome", "Welcome"), welcome_rows, SETTINGS)
        if state.message:
            remark = one_line(state.message.partition(" · ")[0], _REMARK_LENGTH)
            yield MenuRow(Item("message", state.message), under=state.message_under, remark=remark)
        if state.other_copy:
            label = f"Start this copy at login, in place of {one_line(state.other_copy, 80)}"
            move = Item("move login", label, Action("login", "on"))
            yield MenuRow(move, under=SETTINGS, remark="another copy starts at login")
        yield from _warning_rows(snapshot.warnings)
        yield MenuRow(Item(SETTINGS, "Settings"), _settings_rows)
        yield MenuRow(Item("file", "Open settings file", Action("open_settings")), under=SETTINGS)
        yield MenuRow(Item("diagnose", "Diagnose…", Action("diagnose")), under=SETTINGS)
        yield MenuRow(QUIT)

    def _end_welcome(self, _argument: str, _now: Moment) -> None:
        self._state = self._state._replace(welcoming=False)


def welcome_rows(snapshot: Snapshot) -> list[Item]:
    """Return the rows that say what the icon means, and what one click can set up."""
    state = snapshot.of(ControlsState)
    rows = [
        Item("level", "The lamp's level is your charge; with no battery, your project's activity"),
        Item("marks", "A dot means that something needs you. The colour is only a slow clock"),
        _login_row(state.starts_at_login),
        Item("add", "Add a project…", Action("add_workspace")),
    ]
    for agent, is_connected in state.installed_agents.items():
        label = f"{TITLES[agent]} is connected…" if is_connected else f"Connect {TITLES[agent]}…"
        rows.append(Item(agent, label, Action("connect", agent)))
    if sys.platform == "darwin":
        rows.append(Item("notifications", "Test notifications…", Action("allow_notifications")))
    return rows


def setting_rows(settings: Settings) -> Iterator[Item]:
    """Yield a row for each setting that has a label, inside the submenu that the setting names."""
    by_submenu: dict[str, list[Item]] = {}
    for setting in settings_among(all_parts()):
        if setting.label:
            by_submenu.setdefault(setting.submenu, []).append(setting_row(setting, settings))
    for submenu, rows in by_submenu.items():
        yield from [Item(submenu.lower(), submenu, children=tuple(rows))] if submenu else rows


def _settings_rows(snapshot: Snapshot) -> list[Item]:
    state = snapshot.of(ControlsState)
    login = [] if state.welcoming else [_login_row(state.starts_at_login)]
    return [*login, *setting_rows(snapshot.settings)]


def _login_row(is_on: bool) -> Item:
    return Item("login", "Start at login", Action("login", "off" if is_on else "on"), checked=is_on)


def _warning_rows(warnings: Sequence[str]) -> Iterator[MenuRow]:
    labels = [f"Warning: {one_line(warning, _WARNING_LENGTH)}" for warning in warnings[:_WARNING_ROWS]]
    if rest := len(warnings) - len(labels):
        labels.append(f"and {rest} more; see Settings > Diagnose")
    for n, label in enumerate(labels):
        remark = "" if n else count_of(len(warnings), "warning")
        yield MenuRow(Item(f"warning {n}", label), under=SETTINGS, remark=remark, slot="warning")


def _offers(item: Item, action: Action) -> bool:
    """Return whether `item`, or a row below it, has an action of that name."""
    has_it = item.action is not None and item.action.name == action.name
    return has_it or any(_offers(child, action) for child in item.children)
