"""The body tool: what an agent may read and ask for over MCP.

The methods' docstrings are what the agent reads. No tool sets a belief or the mood, and none takes a path
that the user has not added as a workspace.
"""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ...core.errors import InputError, TidelampError, describe
from ...core.features.catalogue import load_settings, require_settings
from ...core.features.drain.report import owners_in
from ...core.features.drain.shares import measure
from ...core.features.felt.atmospheres import ATMOSPHERES
from ...core.features.journal.pulses import log_pulse
from ...core.features.reminders.cron import surprises
from ...core.features.reminders.schedules import Schedule, ScheduleFolder
from ...core.features.workspaces.workspaces import Workspace, Workspaces
from ...core.folders import Folders
from ...core.times import iso_utc
from ...core.version import VERSION
from ..service import live
from ..service.client import ring
from .power_tool import power_tool
from .recap_tool import recap_tool
from .repeats_tool import repeats_tool

_Answer = dict[str, Any]
_Arguments = ParamSpec("_Arguments")

_INSTRUCTIONS = (
    "Tidelamp senses the machine that you run on. Call `body` before a long or heavy job, to see whether "
    "the battery will last and whether memory, heat or your usage limit is tight. "
    "null means unknown. "
    "Coherence and the cycle are readings for the user, never a reason to do or skip anything."
)
_DRAIN_SECONDS = 0.5
_READINGS = ("summary", "battery", "felt", "beliefs", "coherence", "workspace", "agents", "warnings")


class _Body:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders

    def body(self) -> _Answer:
        """Read the machine now: the battery and its forecast (minutes_left, within minutes_low and
        minutes_high), beliefs with their confidence, the felt state (pressure, posture, mood), the
        agents' usage limits (used, from 0 to 1; gone_at, at the present pace; resets_at), and in `drain`
        the busiest programs, as shares of processor time (cpu_percent; 100 is one core)."""
        data = live.current_report(self._folders).data
        names = [workspace.name for workspace in Workspaces(self._folders).all()]
        shares = measure(owners_in(data), _DRAIN_SECONDS)
        drain = shares._replace(programs=shares.busiest(5)).as_json()
        more = {"limits": data.get("limits", []), "workspaces": names, "drain": drain}
        return {key: data[key] for key in _READINGS} | more

    def log_pulse(self, note: str = "", workspace: str = "") -> _Answer:
        """Add a pulse, with an optional one-line note, to the user's journal. `workspace` is one of the
        names that `body` lists; by default, the one you are working in, else the active one."""
        chosen = self.workspace_named(workspace)
        settings, mistakes = load_settings(self._folders.settings_file)
        logged = log_pulse(self._folders, chosen, note, settings, time.time())
        ring(self._folders)
        return {
            "time": iso_utc(logged.pulse.time),
            "workspace": chosen.name,
            "label": logged.pulse.label,
            "strength": logged.pulse.strength,
            "coherence_now": logged.reading_now and logged.reading_now.to_json(),
            "warnings": [*mistakes, *logged.warnings],
        }

    def pick_atmosphere(self, name: str) -> _Answer:
        """Pick the lamp's look, or "auto" to let it follow what is going on."""
        live.pick_atmosphere(self._folders, name)
        return {"atmosphere": name}

    def add_reminder(self, name: str, cron: str, text: str) -> _Answer:
        """Show `text` to the user on a five-field cron schedule, in local time. It is never run."""
        folder = ScheduleFolder(self._folders, require_settings(self._folders.settings_file))
        folder.add(Schedule(name, cron, text), time.time())
        ring(self._folders)
        return {"added": name, "warnings": surprises(cron)}

    def request_action(self, name: str) -> _Answer:
        """Ask for a named action. Tidelamp decides, and may refuse; the answer says why."""
        decision = live.request_action(self._folders, name, "an agent")
        return {"granted": decision.granted, "reason": decision.reason}

    def workspace_named(self, wanted: str) -> Workspace:
        workspaces = Workspaces(self._folders)
        if not wanted:
            return workspaces.current()
        known = workspaces.all()
        for workspace in known:
            if wanted in (workspace.name, str(workspace.path)):
                return workspace
        raise InputError(f"that is not a workspace; choose from {', '.join(each.name for each in known)}")


def build_server(folders: Folders) -> MCPServer:
    server = MCPServer("tidelamp", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    body = _Body(folders)
    check_repeats = repeats_tool(folders, body.workspace_named)
    battery_until = power_tool(folders)
    recap = recap_tool(folders, body.workspace_named)
    tools: dict[Callable[..., _Answer], dict[str, str]] = {
        body.body: {},
        body.log_pulse: {},
        body.pick_atmosphere: ATMOSPHERES,
        body.add_reminder: {},
        body.request_action: live.offered_actions(),
        check_repeats: {},
        battery_until: {},
        recap: {},
    }
    for tool, choices in tools.items():
        lines = [" ".join((tool.__doc__ or "").split()), *(f"- {key}: {say}" for key, say in choices.items())]
        hints = ToolAnnotations(
            read_only_hint=tool in (body.body, check_repeats, battery_until, recap),
            destructive_hint=False,
            open_world_hint=False,
        )
        server.add_tool(_explained(tool), description="\n".join(lines), annotations=hints)
    return server


def _explained(tool: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
    """The SDK hides the text of any failure but a `ToolError` from the agent."""

    @wraps(tool)
    def call(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Answer:
        try:
            return tool(*arguments, **named)
        except (TidelampError, OSError) as error:
            raise ToolError(describe(error)) from error

    return call
