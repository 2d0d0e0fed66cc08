"""The MCP server, which offers the `BodyTools`."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from ...core.errors import TidelampError, describe
from ...core.features.felt.atmospheres import ATMOSPHERES
from ...core.system.folders import Folders
from ...core.version import VERSION
from ..service import live
from .body_tools import Answer, BodyTools
from .scope import within_limit

_Arguments = ParamSpec("_Arguments")

_INSTRUCTIONS = (
    "Tidelamp senses the machine that you run on. Call `body` before a long or heavy job, to see whether "
    "the battery will last and whether memory, heat or your usage limit is tight. "
    "null means unknown. "
    "Coherence and the cycle are readings for the user, never a reason to do or skip anything."
)


def build_server(folders: Folders) -> MCPServer:
    server = MCPServer("tidelamp", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    body = BodyTools(folders)
    tools: dict[Callable[..., Answer], dict[str, str]] = {
        body.body: {},
        body.log_pulse: {},
        body.pick_atmosphere: ATMOSPHERES,
        body.add_reminder: {},
        body.request_action: live.offered_actions(),
        body.check_repeats: {},
        body.battery_until: {},
        body.recap: {},
    }
    for tool, choices in tools.items():
        lines = [" ".join((tool.__doc__ or "").split()), *(f"- {key}: {say}" for key, say in choices.items())]
        hints = ToolAnnotations(
            read_only_hint=tool in (body.body, body.check_repeats, body.battery_until, body.recap),
            destructive_hint=False,
            open_world_hint=False,
        )
        server.add_tool(_explained(tool), description="\n".join(lines), annotations=hints)
    return server


def _explained(tool: Callable[_Arguments, Answer]) -> Callable[_Arguments, Answer]:
    """Cap a tool's reply, and raise its failures as `ToolError`, the only kind that the agent sees."""

    @wraps(tool)
    def call(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> Answer:
        try:
            return within_limit(tool(*arguments, **named))
        except (TidelampError, OSError) as error:
            raise ToolError(describe(error)) from error

    return call
