"""The menu's reading for terminals, prompts and status bars, each escaped for its reader."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple

from ...core.engine.menu import Item
from ...core.engine.report import Json, Report
from ...core.features.cycle.colours import icon_hex
from ...core.features.submenus import SETTINGS
from ...core.formats.text import one_line
from ..service.status_line import bar_line, prompt_line

# SwiftBar has no escapes. `|` starts options, which can run commands, and `\n` breaks a row.
_SWIFTBAR_LOOKALIKES = str.maketrans({"|": "¦", "\\": "⧵", "~": "∼"})
_SWIFTBAR_LITERAL = "| emojize=false symbolize=false"
_LISTING_ACTIONS = ("go", "use_workspace")
_BUTTON_WORDS = r"^Go to its terminal( · )?"  # a lone run's row, which may add its context use
_NEWS = ("warning", "paused", "message")


class Format(NamedTuple):
    render: Callable[[Report], str]
    frame: str = "{}"  # round each update of --follow
    opening: str = ""  # before the first update
    render_update: Callable[[Report], str] | None = None

    def update(self, report: Report) -> str:
        return self.frame.format((self.render_update or self.render)(report))


def as_json(report: Report) -> str:
    return json.dumps(report.data, indent=2)


def as_json_line(report: Report) -> str:
    return json.dumps(report.data)


def as_text(report: Report) -> str:
    rows = list(_top_readings(report))
    lines: list[str] = []
    for index, (depth, label) in enumerate(rows):
        opens_section = depth == 0 and any(below for below, _ in rows[index + 1 : index + 2])
        closes_section = depth == 0 and index > 0 and rows[index - 1][0] > 0
        if lines and (opens_section or closes_section):
            lines.append("")
        lines.append("  " * depth + label)
    return "\n".join(lines)


def as_waybar(report: Report) -> str:
    data = report.data
    lamp = f"<span color='{icon_hex(data['clock']['cycle'])}'>●</span>"
    block: Json = {
        "text": f"{lamp} {escape(bar_line(report), quote=False)}",
        "tooltip": escape("\n".join(map(one_line, data["summary"])), quote=False),
        "class": _classes(data),
        "percentage": report.level or round(data["battery"]["percent"] or 0),
    }
    return json.dumps(block)


def as_i3bar(report: Report) -> str:
    data = report.data
    block = {
        "name": "tidelamp",
        "full_text": bar_line(report),
        "short_text": one_line(report.brief[0]) if report.brief else "Tidelamp",
        "markup": "none",
        "urgent": bool(data["attention"] or data["critical"]),
        "border": icon_hex(data["clock"]["cycle"]),
    }
    return json.dumps(block)


def as_swiftbar(report: Report) -> str:
    rows = [_swiftbar_row(depth, label) for depth, label in _top_readings(report)]
    return "\n".join([_swiftbar_row(0, bar_line(report)), "---", *rows])


FORMATS = {
    "text": Format(as_text, frame="{}\n"),
    "json": Format(as_json, render_update=as_json_line),
    "waybar": Format(as_waybar),
    "i3bar": Format(as_i3bar, frame="[{}],", opening='{"version": 1}\n['),
    "swiftbar": Format(as_swiftbar, frame="~~~\n{}"),
    "line": Format(prompt_line),
}


def _top_readings(report: Report) -> Iterator[tuple[int, str]]:
    """An answer is shown even with nothing under it. Of Settings, only its news is: warnings and a pause."""
    for item in report.menu:
        if item.key == SETTINGS:
            yield from _readings(tuple(row for row in item.children if row.key.startswith(_NEWS)))
        else:
            bare = [(0, item.label)] if item.label in report.data["summary"] else []
            yield from list(_readings((item,))) or bare


def _readings(items: tuple[Item, ...], depth: int = 0) -> Iterator[tuple[int, str]]:
    """The rows that say something, with their depth. A run does; a button does not."""
    for item in items:
        below = list(_readings(item.children, depth + 1))
        informs = not item.children and (item.action is None or item.action.name in _LISTING_ACTIONS)
        label = re.sub(_BUTTON_WORDS, "", item.label)
        if label and (below or informs):
            yield depth, one_line(label) + (" (active)" if informs and item.checked else "")
            yield from below


def _classes(data: Json) -> list[str]:
    battery = "no-battery" if data["battery"]["present"] is False else data["battery"]["state"]
    marks = [mark for mark in ("attention", "critical") if data[mark]]
    return [battery, f"cycle-{data['clock']['cycle']}", *marks]


def _swiftbar_row(depth: int, label: str) -> str:
    text = re.sub("^-", "‐", label.translate(_SWIFTBAR_LOOKALIKES))  # leading dashes mean a submenu
    return f"{'--' * depth}{text} {_SWIFTBAR_LITERAL}"
