"""The Settings submenu, made from the features' settings, and what its rows do."""

from collections.abc import Iterator

from ...core.engine.clicks import Click, Handler
from ...core.engine.menu import Action, Item, MenuRow, setting_row
from ...core.features.catalogue import all_parts
from ...core.features.submenus import SETTINGS
from ...core.store.settings import Settings
from ...core.store.settings_file import choose_setting, create_settings_file, settings_among
from ...core.system.children import run_child
from ...core.system.launcher import console_command
from ..desktop.autostart.choose import login_item

LAST_ROWS = (
    MenuRow(Item("file", "Open settings file", Action("open_settings")), under=SETTINGS),
    MenuRow(Item("diagnose", "Diagnose…", Action("diagnose")), under=SETTINGS),
)


def switches(settings: Settings) -> Iterator[Item]:
    by_submenu: dict[str, list[Item]] = {}
    for setting in settings_among(all_parts()):
        if setting.label:
            by_submenu.setdefault(setting.submenu, []).append(setting_row(setting, settings))
    for submenu, rows in by_submenu.items():
        yield from [Item(submenu.lower(), submenu, children=tuple(rows))] if submenu else rows


def set_login(click: Click) -> None:
    item = login_item()
    if click.argument == "off":
        item.turn_off()
        return
    item.turn_on()
    if advice := item.advice():
        click.desktop.show_text("Start at login", advice)


def _choose(click: Click) -> None:
    key, _, word = click.argument.partition("=")
    parts = all_parts()
    [setting] = (each for each in settings_among(parts) if each.key == key)
    choose_setting(click.folders, key, setting.checked(word), parts)


def _open_file(click: Click) -> None:
    create_settings_file(click.folders, all_parts())
    click.desktop.open_path(click.folders.settings_file)


def _diagnose(click: Click) -> None:
    click.desktop.show_text("Diagnose", run_child([*console_command(), "doctor"], seconds=120).output)


PARTS = (
    Handler("login", set_login),
    Handler("choose", _choose),
    Handler("open_settings", _open_file),
    Handler("diagnose", _diagnose),
)
