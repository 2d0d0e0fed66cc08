"""The tray's own menu rows and what they do: the welcome, its checklist, warnings, Settings and Quit.

They are a feature like any other, but live here because they need the desktop.
"""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.beliefs.event import Health
from ...core.beliefs.moment import Moment
from ...core.beliefs.notable import NotableEvent
from ...core.engine.alerts import Alert, Details, Notice, StickyNotice
from ...core.engine.feature import Click, Context, Feature, Handler, Tick
from ...core.engine.sampler import LOOK_SECONDS, file_watch
from ...core.engine.snapshot import Snapshot
from ...core.engine.view import Action, IconState, Item, Menu, MenuRow, setting_row
from ...core.errors import TidelampError, as_sentence, describe
from ...core.features.agents.connect import targets
from ...core.features.battery.state import charge
from ...core.features.catalogue import all_parts
from ...core.features.submenus import JOURNAL, SETTINGS
from ...core.formats.text import count_of, one_line
from ...core.formats.times import HOUR
from ...core.store.settings_file import choose_setting, create_settings_file, settings_among
from ...core.system.files import write_atomically
from ...core.system.launcher import other_copy_in, run_own_command
from ..backends import macos_system
from ..backends.base import EXPLAIN_NO_ICON, TEST_NOTICE
from ..desktop.login_item import login_item
from .upgrade import VERSION_FILE

SET_UP = Action("set_up")
QUIT = Item("quit", "Quit", Action("quit"))
# Empty files in the data folder, each of which records that something was said once.
WELCOMED_FILE, EXPLAINED_FILE = "welcomed", "icon-explained"

_FIRST_RUN = "the icon first appeared"
_MESSAGE_SECONDS = 45
_JOURNAL_ACTIONS = ("pulse", "pulse_with_note", "snooze")  # no submenu offers these
_REMARK_LENGTH, _WARNING_LENGTH, _WARNING_ROWS = 40, 200, 8

_WELCOME, _TITLE, _LOGIN = "Welcome to Tidelamp", "Set up Tidelamp", "Start Tidelamp at login"
_ABOUT_AGENTS = (
    "A connected agent tells the lamp when it needs you. Tidelamp adds hooks to its settings, "
    "and keeps tool names and times, never your text."
)
_NO_AGENTS = "No coding agent was found here. If you install one, come back to Settings > Set up."
_ABOUT_PULSES = "Next, try a pulse: one line on what you are doing, so that you can pick it up again later."


class ControlsState(NamedTuple):
    starts_at_login: bool = False
    other_copy: str | None = None  # the program that starts at login in place of this one
    welcoming: bool = False
    message: str | None = None  # the answer to the latest click
    message_under: str = SETTINGS
    has_unseen_failure: bool = False


class _Step(NamedTuple):
    """A row of the checklist."""

    is_on: bool
    switch: Callable[[bool], str]  # turns it on or off, and returns what to tell the user
    needs_repair: bool = False


def _is_welcoming(snapshot: Snapshot, _: Details = ()) -> bool:
    return snapshot.of(ControlsState).welcoming


def _welcome_notice(snapshot: Snapshot, _: Details) -> Notice:
    return StickyNotice(_WELCOME, _about_the_lamp(snapshot), SET_UP, "Set up")


def _about_the_lamp(snapshot: Snapshot) -> str:
    level = "as you work on a project" if charge(snapshot) is None else "with your battery's charge"
    return f"The lamp in your bar fills {level}, and wears a badge when a coding agent needs you."


def _set_up(click: Click) -> Action | None:
    """Show the checklist, make each row as the user left it, and say what was done.

    The ticks show what is on. The first time, or when nothing is on, all are ticked as a suggestion.
    """
    is_first, item, agents = _is_welcoming(click.snapshot), login_item(), targets.installed_agents()
    steps = {_LOGIN: _Step(item.is_on(), _switch_login, bool(item.problem()))}
    steps |= {f"Connect {targets.TITLES[name]}": _agent_step(name, click) for name in agents}
    ticks_all = is_first or not any(step.is_on for step in steps.values())
    ticks = {label: ticks_all or step.is_on for label, step in steps.items()}
    text = _ABOUT_AGENTS if agents else _NO_AGENTS
    ticked = click.desktop.ask_checklist(_WELCOME if is_first else _TITLE, text, ticks, "Set up")
    if ticked is None:
        return None
    done: list[str] = []
    for label, step in steps.items():
        wanted = label in ticked
        if wanted != step.is_on or (wanted and step.needs_repair):
            try:
                done.append(f"✓ {step.switch(wanted)}")
            except (TidelampError, OSError) as error:
                done.insert(0, f"✗ {label}: that did not work. {as_sentence(describe(error))}")
    summary = "\n".join(done).replace(f" {Path.home()}{os.sep}", f" ~{os.sep}") or "Nothing was changed."
    if not is_first:
        click.desktop.show_text(_TITLE, summary)
        return None
    text = f"{summary}\n\n{_about_the_lamp(click.snapshot)}\n\n{_ABOUT_PULSES}"
    wants_pulse = click.desktop.ask_yes_no(_TITLE, text, "Log a pulse…", "Close")
    return Action("pulse_with_note") if wants_pulse else None


def _agent_step(name: str, click: Click) -> _Step:
    def switch(on: bool) -> str:
        return (targets.connect if on else targets.disconnect)(name, click.folders)

    state = targets.connection_state(name, click.folders)
    return _Step(state.connected, switch, bool(state.problem))


def _switch_login(on: bool) -> str:
    item = login_item()
    if not on:
        item.turn_off()
        return "Tidelamp no longer starts at login."
    item.turn_on()
    return item.advice() or "Tidelamp starts at login."


def _set_login(click: Click) -> None:
    said = _switch_login(click.argument == "on")
    if click.argument == "on" and login_item().advice():
        click.desktop.show_text("Start at login", said)


def _choose_setting(click: Click) -> None:
    key, _, word = click.argument.partition("=")
    [setting] = (each for each in settings_among(all_parts()) if each.key == key)
    choose_setting(click.folders, key, setting.checked(word), all_parts())


def _open_settings(click: Click) -> None:
    create_settings_file(click.folders, all_parts())
    click.desktop.open_path(click.folders.settings_file)


def _diagnose(click: Click) -> None:
    run_own_command("doctor", "--page")


def _test_mac_notifications(click: Click) -> None:
    macos_system.notify(TEST_NOTICE)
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
        Alert(
            "welcome",
            "welcome you",
            # On macOS a notification may take no click, or not even show, so the checklist opens at once.
            notice=None if sys.platform == "darwin" else _welcome_notice,
            action=lambda _: SET_UP,
            occasion=_FIRST_RUN,
            stands=_is_welcoming,
            owed_seconds=HOUR,
        ),
        Handler(SET_UP.name, _set_up),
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
        self._message_at = 0.0

    def expect_answer(self, action: Action, menu: Menu) -> None:
        """Have the answer to a click show in the submenu that offers that action, or one of its kind."""
        same = [row.key for row in menu if action in _actions_below(row)]
        alike = [row.key for row in menu if any(each.name == action.name for each in _actions_below(row))]
        under = next(iter(same or alike), JOURNAL if action.name in _JOURNAL_ACTIONS else SETTINGS)
        self._state = self._state._replace(message=None, message_under=under)

    def say(self, message: str | None) -> None:
        """Show the answer to a click in the menu for a while."""
        self._state = self._state._replace(message=message and one_line(message, 120))
        self._message_at = self.context.latest().moment.awake

    def welcome_once(self) -> None:
        """Begin the welcome if the icon has never been shown before. It lasts until the checklist opens."""
        marker = self.context.folders.data / WELCOMED_FILE
        with suppress(OSError):
            if not marker.exists():
                write_atomically(marker, b"")
                self._state = self._state._replace(welcoming=True)
                self.context.notice(NotableEvent(_FIRST_RUN, "The icon appeared for the first time."))

    def update(self, tick: Tick) -> None:
        is_recent = tick.snapshot.moment.awake - self._message_at < _MESSAGE_SECONDS
        at_login = self._login.active_command() if self.context.is_tray else None
        self.state = self._state = self._state._replace(
            starts_at_login=at_login is not None,
            other_copy=other_copy_in(at_login) if at_login else None,
            message=self._state.message if is_recent else None,
            has_unseen_failure=bool(self.unseen_failure),
        )
        self.warnings = tuple(filter(None, (self.upgrade_warning, self.unseen_failure)))

    def seconds_until_due(self, now: Moment) -> float | None:
        return LOOK_SECONDS if self.warnings or self._state.message else None

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {SET_UP.name: self._end_welcome}

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(attention=icon.attention or snapshot.of(ControlsState).has_unseen_failure)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        state = snapshot.of(ControlsState)
        remark = "start here" if state.welcoming else ""
        yield MenuRow(Item("set up", "Set up…", SET_UP), under=SETTINGS, remark=remark)
        login = Action("login", "off" if state.starts_at_login else "on")
        yield MenuRow(Item("login", "Start at login", login, checked=state.starts_at_login), under=SETTINGS)
        if state.message:
            remark = one_line(state.message.partition(" · ")[0], _REMARK_LENGTH)
            yield MenuRow(Item("message", state.message), under=state.message_under, remark=remark)
        if state.other_copy:
            label = f"Start this copy at login, in place of {one_line(state.other_copy, 80)}"
            move = Item("move login", label, Action("login", "on"))
            yield MenuRow(move, under=SETTINGS, remark="another copy starts at login")
        yield from _warning_rows(snapshot)
        yield MenuRow(Item(SETTINGS, "Settings"), _setting_rows)
        yield MenuRow(Item("file", "Open settings file", Action("open_settings")), under=SETTINGS)
        if sys.platform == "darwin" and not getattr(sys, "frozen", False):  # macOS itself asks for the app
            test = Item("notifications", "Test notifications…", Action("allow_notifications"))
            yield MenuRow(test, under=SETTINGS, slot="diagnose")
        yield MenuRow(Item("diagnose", "Diagnose…", Action("diagnose")), under=SETTINGS)
        yield MenuRow(QUIT)

    def _end_welcome(self, _argument: str, _now: Moment) -> None:
        self._state = self._state._replace(welcoming=False)


def _setting_rows(snapshot: Snapshot) -> Iterator[Item]:
    """Yield a row for each setting that has a label, inside the submenu that the setting names."""
    by_submenu: dict[str, list[Item]] = {}
    for setting in settings_among(all_parts()):
        if setting.label and not (setting.needs and snapshot.beliefs[setting.needs].health is Health.ABSENT):
            by_submenu.setdefault(setting.submenu, []).append(setting_row(setting, snapshot.settings))
    for submenu, rows in by_submenu.items():
        yield from [Item(submenu.lower(), submenu, children=tuple(rows))] if submenu else rows


def _warning_rows(snapshot: Snapshot) -> Iterator[MenuRow]:
    """Yield each warning under the row that it concerns."""
    by_submenu: dict[str, list[str]] = {}
    for warning in snapshot.warnings:
        by_submenu.setdefault(snapshot.warning_places.get(warning, SETTINGS), []).append(warning)
    for under, warnings in by_submenu.items():
        for n, warning in enumerate(warnings[:_WARNING_ROWS]):  # The remark counts them all.
            label = f"Warning: {one_line(warning, _WARNING_LENGTH)}"
            remark = "" if n else count_of(len(warnings), "warning")
            yield MenuRow(Item(f"warning {n}", label), under=under, remark=remark, slot="warning")


def _actions_below(item: Item) -> Iterator[Action]:
    for child in item.children:
        yield from [child.action] if child.action else _actions_below(child)
