"""The menu's reading for terminals, prompts and status bars, each escaped for its reader."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape
from typing import Any, NamedTuple

from ...core.engine.menu import Item, Menu
from ...core.features.cycle.colours import icon_hex
from ...core.text import count_of, one_line

Data = dict[str, Any]

_NAME_CHARACTERS = 24
_CONTROLS = ("settings",)  # submenus that hold switches, not readings
# What a shell's prompt or tmux would act on.
_PROMPT_SYNTAX = re.compile(r"[$`\\%!#]")
# SwiftBar has no escapes. `|` starts options, which can run commands, and `\n` breaks a row.
_SWIFTBAR_LOOKALIKES = str.maketrans({"|": "¦", "\\": "⧵", "~": "∼"})
_SWIFTBAR_LITERAL = "| emojize=false symbolize=false"


class Format(NamedTuple):
    render: Callable[[Data, Menu], str]
    frame: str = "{}"  # round each update of --follow
    opening: str = ""  # before the first update
    render_update: Callable[[Data, Menu], str] | None = None

    def update(self, data: Data, menu: Menu) -> str:
        return self.frame.format((self.render_update or self.render)(data, menu))


def as_json(data: Data, menu: Menu) -> str:
    return json.dumps(data, indent=2)


def as_json_line(data: Data, menu: Menu) -> str:
    return json.dumps(data)


def as_text(data: Data, menu: Menu) -> str:
    rows = list(_readings(menu))
    lines: list[str] = []
    for index, (depth, label) in enumerate(rows):
        opens_section = depth == 0 and any(below for below, _ in rows[index + 1 : index + 2])
        closes_section = depth == 0 and index > 0 and rows[index - 1][0] > 0
        if lines and (opens_section or closes_section):
            lines.append("")
        lines.append("  " * depth + label)
    return "\n".join(lines)


def as_line(data: Data, menu: Menu) -> str:
    return _headline(data, lambda name: _PROMPT_SYNTAX.sub("_", name))


def as_waybar(data: Data, menu: Menu) -> str:
    lamp = f"<span color='{icon_hex(data['clock']['cycle'])}'>●</span>"
    block: Data = {
        "text": f"{lamp} {escape(_headline(data), quote=False)}",
        "tooltip": escape("\n".join(map(one_line, data["summary"])), quote=False),
        "class": _classes(data),
        "percentage": _level(data),
    }
    return json.dumps(block)


def as_i3bar(data: Data, menu: Menu) -> str:
    block = {
        "name": "tidelamp",
        "full_text": _headline(data),
        "short_text": _charge(data) or _coherence(data) or "Tidelamp",
        "markup": "none",
        "urgent": bool(data["attention"] or data["critical"]),
        "border": icon_hex(data["clock"]["cycle"]),
    }
    return json.dumps(block)


def as_swiftbar(data: Data, menu: Menu) -> str:
    rows = [_swiftbar_row(depth, label) for depth, label in _readings(menu)]
    return "\n".join([_swiftbar_row(0, _headline(data)), "---", *rows])


FORMATS = {
    "text": Format(as_text, frame="{}\n"),
    "json": Format(as_json, render_update=as_json_line),
    "waybar": Format(as_waybar),
    "i3bar": Format(as_i3bar, frame="[{}],", opening='{"version": 1}\n['),
    "swiftbar": Format(as_swiftbar, frame="~~~\n{}"),
    "line": Format(as_line),
}


def _readings(items: tuple[Item, ...], depth: int = 0) -> Iterator[tuple[int, str]]:
    """The rows that say something, with their depth. A workspace does; a button does not."""
    for item in items:
        below = [] if item.key in _CONTROLS else list(_readings(item.children, depth + 1))
        informs = not item.children and (item.action is None or item.radio)
        if item.label and (below or informs):
            yield depth, one_line(item.label) + (" (active)" if informs and item.checked else "")
            yield from below


def _headline(data: Data, defuse: Callable[[str], str] = str) -> str:
    parts = (_charge(data), _coherence(data), _agents(data["agents"], defuse))
    return " · ".join(filter(None, parts)) or "Tidelamp"


def _charge(data: Data) -> str:
    battery = data["battery"]
    if battery["percent"] is None:
        return ""
    charge = f"{battery['percent']:.0f}%"
    if data["critical"]:
        return f"{charge} critical"
    if battery["state"] == "charging":
        return f"{charge} charging"
    if battery["minutes_left"] is None:
        return charge
    hours, minutes = divmod(round(battery["minutes_left"]), 60)
    return f"{charge} {hours}:{minutes:02d} left"


def _coherence(data: Data) -> str:
    reading: Data = data["coherence"] or {}
    return "" if reading.get("strength") is None else f"{reading['label']} {reading['strength']:.2f}"


def _agents(runs: list[Data], defuse: Callable[[str], str]) -> str:
    """The most urgent run comes first; others in the same state are counted with it."""
    if not runs or runs[0]["state"] == "idle":
        return ""
    first, states = runs[0], ["stuck" if run["stuck"] else run["state"] for run in runs]
    state, alike = states[0], states.count(states[0])
    if alike > 1:
        return f"{count_of(alike, 'agent')} {state}"
    title, project = (defuse(one_line(name, _NAME_CHARACTERS)) for name in (first["title"], first["project"]))
    return f"{title} {state}" + (f" in {project}" if project else "")


def _classes(data: Data) -> list[str]:
    battery = "no-battery" if data["battery"]["present"] is False else data["battery"]["state"]
    marks = [mark for mark in ("attention", "critical") if data[mark]]
    return [battery, f"cycle-{data['clock']['cycle']}", *marks]


def _level(data: Data) -> int:
    """As on the icon: the charge, or with no battery the coherence."""
    percent = data["battery"]["percent"]
    reading: Data = data["coherence"] or {}
    return round(100 * (reading.get("strength") or 0) if percent is None else percent)


def _swiftbar_row(depth: int, label: str) -> str:
    text = re.sub("^-", "‐", label.translate(_SWIFTBAR_LOOKALIKES))  # leading dashes mean a submenu
    return f"{'--' * depth}{text} {_SWIFTBAR_LITERAL}"
