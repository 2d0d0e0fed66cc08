"""Gemini CLI. Its hooks have names of their own, and only its transcript shows Esc and an API error."""

import re
from collections.abc import Mapping

from ..formats.json_input import field, text_field
from .adapter import PARENT_PID, Adapter, Payload, last_rows
from .events import EventKind, Status

_CANCELLED = "Request cancelled."


class Gemini(Adapter):
    title = "Gemini CLI"
    events: Mapping[str, EventKind] = {
        "SessionStart": EventKind.SESSION_BEGAN,
        "BeforeAgent": EventKind.PROMPTED,
        "BeforeTool": EventKind.CALL_BEGAN,
        "Notification/ToolPermission": EventKind.ASKED,
        "AfterTool": EventKind.CALL_SUCCEEDED,
        "AfterAgent": EventKind.TURN_ENDED,
        "SessionEnd": EventKind.SESSION_ENDED,
    }
    pid_variable = PARENT_PID
    abandons_sessions = traces_in_transcript = True
    question_tools = frozenset({"ask_user"})
    shell_tool, shell_variable = "run_shell_command", "GEMINI_CLI_IN_SHELL"
    # `GEMINI_CLI_HOME` stands for the home folder.
    folder_variable, subfolder, file = "GEMINI_CLI_HOME", ".gemini", "settings.json"
    allows_comments, hook_timeout = True, 10_000

    def translate(self, payload: Payload) -> Payload:
        """Name the session and the tool of a request to run a command, and say how a call ended.

        The session's id changes whenever it falls back to another model, so its transcript names it.
        """
        if named := re.search(r"session-[\dT-]+-(\w{8})\.jsonl?$", text_field(payload, "transcript_path")):
            payload = payload | {"session_id": named[1]}
        if field(payload, "details", "type") == "exec":
            return payload | {"tool_name": self.shell_tool}
        response = payload.get("tool_response")
        was_cancelled = field(response, "returnDisplay") == "Command cancelled by user."
        has_failed = field(response, "error") or "\nExit Code: " in text_field(response, "llmContent")
        return payload | {"is_interrupt": was_cancelled, "tool_response": {"isError": has_failed}}

    def read_status(self, tail: bytes) -> tuple[Status | None, float]:
        for at, row in last_rows(tail, _CANCELLED, "error"):
            kind, text = text_field(row, "type"), text_field(row, "content")
            if (kind, text) == ("info", _CANCELLED):
                return Status.INTERRUPTED, at
            if kind == "error" and text.startswith("[API Error"):
                return Status.FAILED, at
        return None, 0

    def obstacle(self, file: str, settings: Payload) -> str | None:
        is_off = field(settings, "hooksConfig", "enabled") is False
        return f'"hooksConfig.enabled" in {file} turns all hooks off' if is_off else None


ADAPTER = Gemini
