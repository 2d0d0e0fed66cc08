"""The first run: what the icon means, and what one click can set up."""

from collections.abc import Mapping

from ...core.engine.alerts import Notice
from ...core.engine.menu import Action, Item, plain_rows
from ...core.features.agents.catalogue import TITLES

SHOW_WELCOME = Action("show_welcome")
NOTICE = Notice(
    "Welcome to Tidelamp",
    "The lamp's level is your battery's charge, and a dot on it means that something needs you. "
    "Set it up here, or under Settings in its menu.",
    SHOW_WELCOME,
    "Set up",
)


def login_row(is_on: bool) -> Item:
    return Item("login", "Start at login", Action("login", "off" if is_on else "on"), checked=is_on)


def rows(starts_at_login: bool, agents: Mapping[str, bool]) -> list[Item]:
    return [
        *plain_rows(
            level="The lamp's level is your charge; with no battery, your project's activity",
            marks="A dot means that something needs you. The colour is only a slow clock",
        ),
        login_row(starts_at_login),
        Item("add", "Add a project…", Action("add_workspace")),
        *(_agent_row(agent, is_connected) for agent, is_connected in agents.items()),
    ]


def _agent_row(agent: str, is_connected: bool) -> Item:
    label = f"{TITLES[agent]} is connected…" if is_connected else f"Connect {TITLES[agent]}…"
    return Item(agent, label, Action("connect", agent))
