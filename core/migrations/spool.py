"""Reads the spool lines that releases 0.1.0 and 0.2.0 wrote, since an unread spool is the user's data.

Such a line is a kind, its fields and a final ".", separated by tabs. One event could take several lines.
"""

import json
from collections.abc import Iterable
from typing import Any

_FIELDS = {
    "event": "time agent session project what tool call subagent",
    "usage": "time agent session project context_used used resets",
    "activity": "time kind name project agent session outcome work amount",
    # These add to the line that follows them.
    "run": "time agent session pid start_ticks pid_namespace folder repository branch trace_file has_trace",
    "background": "time agent session",
    "repository": "time repository",
    # This adds to the usage before it.
    "limit": "time agent minutes used resets",
}
_TYPES = {"event": "AgentEvent", "usage": "Usage", "activity": "Activity"}


def as_json_lines(lines: Iterable[bytes]) -> list[bytes]:
    """Return the lines in today's form. An old line's numbers stay strings, and a torn one is left out."""
    records: list[bytes | dict[str, Any]] = []
    carried: dict[str, Any] = {}
    limits: list[object] = []  # Those of the latest usage.
    for line in lines:
        kind, *values = line.decode("utf-8", "replace").split("\t")
        if not values:
            records.append(line)
        elif kind in _FIELDS and values.pop() == ".":
            fields = {name: text for name, text in zip(_FIELDS[kind].split(), values, strict=False) if text}
            limit = [fields.pop("minutes", 0), fields.pop("used", None), fields.pop("resets", None)]
            if kind == "usage":
                limits = carried["limits"] = []
            if limit[1]:
                limits.append(limit)
            if (fields.get("what"), fields.get("tool")) == ("turn-ended", "error"):
                fields |= {"what": "turn-failed", "tool": "", "error": fields.pop("call", "")}
            if kind in _TYPES:
                blanks = {"session": "", "type": _TYPES[kind]}
                records.append(blanks | carried | fields)
                carried = {}
            elif kind != "limit":
                carried |= fields | ({"background": values[3:]} if kind == "background" else {})
    return [each if isinstance(each, bytes) else json.dumps(each).encode() for each in records]
