"""The Settings submenu and the welcome."""

from ...core.body.snapshot import Snapshot
from ...core.engine.menu import Action, Item, plain_rows, separator
from ...core.features.agents.catalogue import agent_title
from ...core.features.felt.atmospheres import ATMOSPHERES, AUTOMATIC

_CONNECT = Item(
    "connect",
    "Connect an agent",
    children=tuple(
        Item(target, f"{agent_title(target)}…", Action("connect", target))
        for target in ("claude-code", "codex", "git")
    ),
)


def settings_rows(snapshot: Snapshot, *, starts_at_login: bool) -> list[Item]:
    alerts, picked = snapshot.settings.alerts, snapshot.felt.picked_atmosphere or AUTOMATIC
    switches = (
        _switch("alerts.battery", "Battery low and critical", alerts.battery),
        _switch("alerts.weak_charger", "Plugged in, but still draining", alerts.weak_charger),
        _switch("alerts.high_drain", "Drain far above the usual", alerts.high_drain),
        _switch("alerts.charged", f"Charge reached {alerts.charged_percent:g}%", alerts.charged),
        _switch("alerts.agent_waiting", "An agent waits for approval", alerts.agent_waiting),
        _switch("schedules.enabled", "Reminders", snapshot.settings.schedules.enabled),
    )
    looks = tuple(
        Item(
            name,
            f"{name.capitalize()}: {look}",
            Action("atmosphere", name),
            checked=name == picked,
            radio=True,
        )
        for name, look in {AUTOMATIC: "follows posture", **ATMOSPHERES}.items()
    )
    login = Action("login", "off" if starts_at_login else "on")
    return [
        Item("login", "Start at login", login, checked=starts_at_login),
        Item("alerts", "Alerts", children=switches),
        Item("atmosphere", "Atmosphere", children=looks),
        _CONNECT,
        Item("file", "Open settings file", Action("open_settings")),
        Item("diagnose", "Diagnose…", Action("diagnose")),
    ]


def welcome_rows() -> list[Item]:
    return [
        *plain_rows(
            colour="The colour steps through 36 as the charge moves",
            level="The level is the charge; with no battery, how alive your workspace is",
            marks="A bolt is charging, a corner badge needs you, hollow is unknown",
            pulse="A pulse is a line in your journal: what you were doing, and when",
        ),
        separator("offer"),
        Item("yes", "Yes, start Tidelamp when I log in", Action("end_welcome", "login")),
        Item("no", "Not now", Action("end_welcome")),
    ]


def _switch(key: str, label: str, on: bool) -> Item:
    return Item(key, label, Action("switch_off" if on else "switch_on", key), checked=on)
