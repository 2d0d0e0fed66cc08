"""Connecting Copilot CLI, whose payloads are a few renamings away from Claude Code's."""

import json
import shlex
import sys

from ....folders import Folders
from .agent_link import settings_folder
from .commands import Commands
from .own_file_link import OwnFileLink

# These are safe on raw JSON, because a quote inside a string is escaped. Of two like keys the last counts.
_SESSION_KEY = ('"sessionId":', '"session_id":')
_MAIN_SESSION = ('"parent_agent_id":', '"session_id":')  # a subagent has a session of its own
_SUBAGENT_START = ("^[{]", '{"hook_event_name":"SubagentStart",')
_SUBAGENT_STOP = ('"Stop"(.*"agent_id":")', r'"SubagentStop"\1')

# Left out: PermissionRequest fires even when nobody is asked, and ErrorOccurred even when it will retry.
_EVENTS = {
    "SessionStart": (),
    "UserPromptSubmit": (_MAIN_SESSION,),
    "PreToolUse": (_MAIN_SESSION,),
    "PostToolUse": (_MAIN_SESSION,),
    "PostToolUseFailure": (_MAIN_SESSION,),
    "Notification": (_SESSION_KEY,),
    "SubagentStart": (_SESSION_KEY, _SUBAGENT_START),
    "Stop": (_MAIN_SESSION, _SUBAGENT_STOP),
    "SessionEnd": (),
}


def link(folders: Folders) -> OwnFileLink:
    path = settings_folder("COPILOT_HOME", ".copilot") / "hooks" / "tidelamp.json"
    return OwnFileLink(
        "copilot", path, Commands.for_user(folders, powershell=sys.platform == "win32"), _hooks
    )


def _hooks(commands: Commands) -> str:
    shell, translator = ("powershell", _replace) if commands.powershell else ("bash", _sed)
    hooks = {
        event: [
            {"type": "command", shell: commands.hook("copilot", translator(*renamings)), "timeoutSec": 10}
        ]
        for event, renamings in _EVENTS.items()
    }
    return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


def _sed(*renamings: tuple[str, str]) -> str:
    """It also adds `pid`: the shell's parent is Copilot itself."""
    script = "".join(f"s/{old}/{new}/g; " for old, new in renamings) + '1s/^[{]/{"pid":'
    return f"LC_ALL=C sed -E {shlex.quote(script)}$PPID,/ 2>/dev/null"


def _replace(*renamings: tuple[str, str]) -> str:
    steps = "".join(f" -creplace '{old}', '{new}'" for old, new in renamings).replace("\\1", "$1")
    return f"[IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd(){steps}"
