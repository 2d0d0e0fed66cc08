"""Connecting Copilot CLI, whose payloads are a few renamings away from Claude Code's."""

import json
import shlex
import sys

from .commands import hook_command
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


class CopilotLink(OwnFileLink):
    agent = "copilot"
    variable, usual_folder, file = "COPILOT_HOME", ".copilot", "hooks/tidelamp.json"
    powershell = sys.platform == "win32"

    def content(self) -> str:
        shell, translator = ("powershell", _replace) if self.powershell else ("bash", _sed)
        hooks: dict[str, object] = {}
        for event, renamings in _EVENTS.items():
            command = hook_command(self.agent, powershell=self.powershell, translator=translator(*renamings))
            hooks[event] = [{"type": "command", shell: command, "timeoutSec": 10}]
        return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


def _sed(*renamings: tuple[str, str]) -> str:
    """It also adds `pid`: the shell's parent is Copilot itself."""
    script = "".join(f"s/{old}/{new}/g; " for old, new in renamings) + '1s/^[{]/{"pid":'
    return f"LC_ALL=C sed -E {shlex.quote(script)}$PPID,/ 2>/dev/null"


def _replace(*renamings: tuple[str, str]) -> str:
    steps = "".join(f" -creplace '{old}', '{new}'" for old, new in renamings).replace("\\1", "$1")
    return f"[IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd(){steps}"


LINK = CopilotLink
