"""Copilot CLI. It loads every file in its folder of hooks, and its payloads are nearly the standard ones.

A session is listed from its first prompt. A failed shell command is reported as a success.
"""

import json
import os

from ..formats.json_input import text_field
from .adapter import PARENT_PID, Adapter, Payload, last_rows, standard_events
from .events import Status

# The last of these rows decides. `None` means that the hooks know better.
_STATUSES = {
    "permission.requested": None,
    "permission.completed": Status.ANSWERED,
    "assistant.turn_start": None,
    "abort": Status.INTERRUPTED,
    "session.usage_checkpoint": Status.INTERRUPTED,  # Before the model's first word, Esc leaves only this.
    "session.error": Status.FAILED,
}


class Copilot(Adapter):
    title = "Copilot CLI"
    # Its PermissionRequest fires even when nobody is asked, and its ErrorOccurred even when it will retry.
    events = standard_events(without=("PermissionRequest", "SubagentStop", "StopFailure", "Interrupt"))
    pid_variable = PARENT_PID
    abandons_sessions = True
    question_tools = Adapter.question_tools | {"ask_user"}
    folder_variable, usual_folder, file = "COPILOT_HOME", ".copilot", "hooks/tidelamp.json"

    def translate(self, payload: Payload) -> Payload:
        """Rewrite a payload in the standard form.

        A subagent has a session of its own and ends with Stop, and SubagentStart does not name itself.
        """
        event = payload.get("hook_event_name", "SubagentStart" if "sessionId" in payload else "")
        if event == "Stop" and payload.get("agent_id"):
            event = "SubagentStop"
        session = payload.get("parent_agent_id") or payload.get("session_id") or payload.get("sessionId")
        return payload | {"hook_event_name": event, "session_id": session}

    def trace_file(self, payload: Payload, pid: int | None) -> str:
        session = os.path.basename(text_field(payload, "session_id"))
        return os.path.join(self.folder(), "session-state", session, "events.jsonl")

    def read_status(self, tail: bytes) -> tuple[Status | None, float]:
        at, row = next(last_rows(tail, *_STATUSES), (0, None))
        is_cancelled = text_field(row, "data", "result", "kind") == "cancelled"  # It may follow the `abort`.
        return Status.INTERRUPTED if is_cancelled else _STATUSES.get(text_field(row, "type")), at

    def own_file(self, command: str) -> str:
        shell = "powershell" if self.uses_powershell() else "bash"
        handlers = [{"type": "command", shell: command, "timeoutSec": self.hook_timeout}]
        hooks = dict.fromkeys(self.hook_names(), handlers)
        return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


ADAPTER = Copilot
