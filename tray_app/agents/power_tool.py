"""The MCP tool that lets an agent ask whether the battery outlasts a job."""

import time
from collections.abc import Callable
from typing import Any

from ...core.features.power.reach import judge_reach, parse_until, verdict_in_words
from ...core.folders import Folders
from ..service.live import current_report


def power_tool(folders: Folders) -> Callable[..., dict[str, Any]]:
    def battery_until(when: str) -> dict[str, Any]:
        """Ask, before a long job, whether the battery lasts until `when`, such as "45 min", "2h" or "17:00".
        `verdict` is yes, likely, unlikely or no at the present draw, and null when plugged in or with no
        forecast. A heavy job draws more: it gets there at `max_watts` or less. `user_needs_until` is the time
        that the user needs the battery for. Asking changes nothing."""
        now = time.time()
        until, status = parse_until(when, now), current_report(folders).data
        battery = status["battery"]
        return judge_reach(battery, until, now).as_json() | {
            "summary": verdict_in_words(battery, until, now),
            "plugged": battery["plugged"],
            "user_needs_until": status["power"]["needed"]["until"] if "power" in status else None,
        }

    return battery_until
