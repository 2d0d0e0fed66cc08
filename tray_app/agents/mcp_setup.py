"""Registers Tidelamp's MCP server with a coding agent, through the agent's own command."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence

from ...core.agents.adapter import adapter_of
from ...core.errors import TidelampError
from ...core.formats.text import one_line
from ...core.system.children import run_child
from ...core.system.launcher import console_command, other_copy_in

_WITH_SCOPES = ("claude-code", "gemini", "qwen")  # these would register it for one project only
_WITHOUT_DASHES = ("gemini", "qwen")
# These list the server in settings that may be shared, and give it all of the shell's variables.
_WITHOUT_PATHS = ("gemini", "opencode", "qwen")
_FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def add_command(agent: str, tidelamp: Sequence[str] = ("tidelamp",)) -> list[str]:
    """Return the agent's command. It names any moved folders, if the agent would not pass them on."""
    start = [adapter_of(agent).program, "mcp", "add", *(("--scope", "user") if agent in _WITH_SCOPES else ())]
    variables = (f"{name}={os.environ[name]}" for name in _FOLDER_VARIABLES if os.getenv(name))
    moved = [word for each in variables for word in ("--env", each) if agent not in _WITHOUT_PATHS]
    return [*start, "tidelamp", *moved, *(() if agent in _WITHOUT_DASHES else ("--",)), *tidelamp, "mcp"]


def register(agent: str) -> str:
    """Run that command, and return what to tell the user."""
    lasts = os.environ.get("VIRTUAL_ENV") != sys.prefix  # an active environment is on PATH only for now
    is_on_path = lasts and shutil.which("tidelamp") and not other_copy_in(["tidelamp"])
    words = add_command(agent, ["tidelamp"] if is_on_path and agent in _WITHOUT_PATHS else console_command())
    if not (program := shutil.which(words[0])):
        raise TidelampError(f"{words[0]} is not on PATH; where it is, run `{shlex.join(words)}`")
    done = run_child([program, *words[1:]], seconds=60)
    if done.code and "already exists" not in done.complaint + done.output:
        raise TidelampError(f"`{shlex.join(words)}` failed: {one_line(done.complaint or done.output, 200)}")
    return f"{adapter_of(agent).title} now has Tidelamp's tools, as its MCP server named tidelamp."
