"""The list of coding agents, and the class that each agent's module fills in.

To add an agent, write a module beside this one that sets `ADAPTER`, and add its name to `AGENTS`.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from importlib import import_module

from ..formats.json_input import field, text_field
from .events import ELICITATION, EventKind, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .reports import Trace, TraceSource

# The names that `connect` and `hook --agent` take. A module's name has "_" in place of "-".
AGENTS = (
    "claude-code",
    "codex",
    "copilot",
    "opencode",
    "gemini",
    "qwen",
)
DEFAULT_AGENT = AGENTS[0]

# Users' settings hold these, so they must not change. The paths are below the home folder on every system.
MARK = "added by tidelamp connect"
LOCAL_FOLDER = ".local/state/tidelamp/hooks"
HOOK_WORDS = f"{LOCAL_FOLDER}/command.txt"  # One word on each line, for callers that cannot run a script.

# As a `pid_variable`, this makes the hook's shell pass on its parent's id, for an agent that gives none.
PARENT_PID = "TIDELAMP_AGENT_PID"
# This holds the id of the hook's shell. Ids rise, so they give the order of hooks that run in the background.
ORDER = "TIDELAMP_ORDER"

Payload = dict[str, "Any"]  # A JSON object.

# The events that the manual documents. A notification's type follows the slash.
STANDARD_EVENTS = {
    "SessionStart": EventKind.SESSION_BEGAN,
    "UserPromptSubmit": EventKind.PROMPTED,
    "PreToolUse": EventKind.CALL_BEGAN,
    "PermissionRequest": EventKind.ASKED,
    "PostToolUse": EventKind.CALL_SUCCEEDED,
    "Stop": EventKind.TURN_ENDED,
    "SessionEnd": EventKind.SESSION_ENDED,
    "SubagentStart": EventKind.SUBAGENT_BEGAN,
    "SubagentStop": EventKind.SUBAGENT_ENDED,
    "PostToolUseFailure": EventKind.CALL_FAILED,
    "Notification/permission_prompt": EventKind.STILL_ASKING,
    "Notification/elicitation_dialog": EventKind.STILL_ASKING,
    "Notification/elicitation_url_dialog": EventKind.STILL_ASKING,
    "Notification/agent_needs_input": EventKind.STILL_ASKING,
    "Notification/idle_prompt": EventKind.AT_PROMPT,
    "StopFailure": EventKind.TURN_FAILED,
    "Interrupt": EventKind.TURN_INTERRUPTED,
}


class Adapter:
    """All that is particular to one agent. Used as it is, it serves any agent that follows the manual."""

    title = ""
    program = ""  # Its command. If left empty, this and the title are the agent's name.

    # The hooks to install, with what each means. The standard names are understood as well.
    events: Mapping[str, EventKind] = STANDARD_EVENTS
    pid_variable = ""  # A variable that gives its hooks its process id, if the payload has no `pid`.
    shares_a_daemon = False  # Its sessions' hooks run in one process, so each one's terminal is looked for.
    abandons_sessions = False  # Its process may go on to a new session, and never end the last one.
    reports_each_rest = False  # `idle_prompt` comes as soon as it stops, so with no `Stop` it means Esc.
    traces_in_transcript = False  # The file for `read_trace` is the transcript that its payloads name.

    # Its tools' names in lower case, by what they do. A shell is in no set: telling would mean reading it.
    edit_tools = frozenset(
        {"edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "edit_file", "replace"}
    )
    read_tools = frozenset(
        {"read", "notebookread", "ls", "webfetch", "web_fetch", "view_image"}
        | {"read_file", "read_many_files", "list_dir", "list_directory"}
        | {"grep", "glob", "websearch", "web_search", "grep_files", "search_files"}
        | {"grep_search", "google_web_search"}
    )
    question_tools = frozenset({"askuserquestion"})  # While such a call is open, it waits for an answer.
    delegating_tools = frozenset({"agent", "task"})  # These stay open while a foreground subagent runs.
    # Where nothing reports an approval: its shell tool, and a variable that only that tool's commands get.
    # With `shares_a_daemon`, the variable holds the session's id.
    shell_tool = shell_variable = ""

    # `connect` changes `file` in any `subfolder` of what `folder_variable` names, or else of `usual_folder`.
    folder_variable = usual_folder = subfolder = file = ""
    next_step = "Once restarted, it will report to the lamp."
    oldest_version: tuple[int, ...] = ()  # `connect` refuses an older one, which would mistake our hooks.
    hook_timeout = 10  # In the unit that the agent's settings use.
    allows_comments = False  # In its JSON settings.
    has_status_line = has_limits = False
    # Where its hooks can run in the background, the events for which it must wait all the same.
    awaited_events: tuple[EventKind, ...] | None = None

    def __init__(self, name: str) -> None:
        self.name, self.title, self.program = name, self.title or name, self.program or name

    def folder(self) -> str:
        """Return the folder of the agent's settings."""
        named = os.environ.get(self.folder_variable) or f"~/{self.usual_folder}"
        return os.path.abspath(os.path.join(os.path.expanduser(named), self.subfolder))

    def account(self) -> str:
        """Return the folder of its settings, which stands for the account, or "" for the usual one."""
        folder = self.folder().replace(os.path.expanduser("~") + os.sep, "~/", 1)
        return "" if folder == f"~/{self.usual_folder}" or not self.has_limits else folder

    def is_question(self, tool: str) -> bool:
        return tool == ELICITATION or tool.lower() in self.question_tools

    # Reading a hook's payload.

    def translate(self, payload: Payload) -> Payload:
        """Return the payload with the keys that the manual documents."""
        return payload

    def meaning(self, payload: Payload) -> EventKind | None:
        """Return what a translated payload reports, or `None` if it is of no interest."""
        name, meanings = text_field(payload, "hook_event_name"), {**STANDARD_EVENTS, **self.events}
        what = meanings.get(name) or meanings.get(f"{name}/{text_field(payload, 'notification_type')}")
        if what is EventKind.SESSION_BEGAN and payload.get("source") == "compact":
            return None  # The same turn goes on.
        if what in (EventKind.CALL_SUCCEEDED, EventKind.CALL_FAILED):
            response = payload.get("tool_response")
            if True in (payload.get("is_interrupt"), field(response, "interrupted")):
                return EventKind.CALL_INTERRUPTED
            if field(response, "isError") or field(response, "success") is False:
                return EventKind.CALL_FAILED
        return what

    # Reading the agent's own file. No such file is documented, so it is only a hint.
    # It may hold prompts: take only times, numbers and kinds.

    def trace_file(self, payload: Payload, pid: int | None) -> str:
        """Return the file in which the agent records this session, or "" if there is none."""
        path = text_field(payload, "transcript_path")
        return path if self.traces_in_transcript and os.path.isabs(path) and os.path.isfile(path) else ""

    def read_status(self, tail: bytes) -> tuple[Status | None, float]:
        """Return what the end of that file says that the agent is doing, and since when."""
        return None, 0

    def read_trace(self, source: TraceSource, tail: bytes, trace: Trace) -> Trace:
        """Add what that file says to `trace`. It is overridden where the file has more than a status."""
        status, at = self.read_status(tail)
        return trace._replace(status=status, status_at=at)

    # Connecting.

    def hook_names(self) -> dict[str, EventKind]:
        """Return the names under which to install the hook."""
        return {name.partition("/")[0]: what for name, what in self.events.items()}

    def uses_powershell(self) -> bool:
        return sys.platform == "win32"

    def runs_in_background(self, what: EventKind) -> bool:
        """Tell whether the agent need not wait for a hook.

        On Windows, hooks could not be put in order: ids do not rise, and Git Bash starts its own at random.
        """
        return not (self.awaited_events is None or what in self.awaited_events or sys.platform == "win32")

    def variables(self) -> str:
        """Return the shell's assignments that precede the hook's command."""
        parent = f"{PARENT_PID}=$PPID " if self.pid_variable == PARENT_PID else ""
        order = f"{ORDER}=$$ " if self.runs_in_background(EventKind.CALL_BEGAN) else ""
        return "" if self.uses_powershell() else parent + order

    def handler(self, command: str) -> Payload:
        """Return the JSON object that makes the agent run `command` as a hook."""
        return {"type": "command", "command": command, "timeout": self.hook_timeout}

    def own_file(self, command: str) -> str | None:
        """Return the whole of `file`, with `MARK` in it, or `None` if it also holds the user's settings."""

    def obstacle(self, file: str, settings: Payload) -> str | None:
        """Describe the setting of the user's, if any, that keeps the hooks in `file` from running."""
        is_off = settings.get("disableAllHooks") is True
        return f'"disableAllHooks" in {file} turns all hooks off' if is_off else None


@lru_cache
def adapter_of(agent: str) -> Adapter:
    """Return the agent's adapter, loading no other. An agent that is not listed gets the standard one."""
    kind = import_module(f".{agent.replace('-', '_')}", __package__).ADAPTER if agent in AGENTS else Adapter
    return kind(agent)


def all_adapters() -> list[Adapter]:
    return [adapter_of(agent) for agent in AGENTS]


def agent_title(agent: str) -> str:
    return adapter_of(agent).title


def standard_events(*, without: tuple[str, ...]) -> dict[str, EventKind]:
    """Return the standard events, less those that an agent lacks."""
    return {name: what for name, what in STANDARD_EVENTS.items() if name.partition("/")[0] not in without}


def last_rows(tail: bytes, *marks: str) -> Iterator[tuple[float, Any]]:
    """Yield the JSON lines that hold one of the strings `marks`, newest first, each after its time.

    A line that is torn or has no time is skipped.
    """
    from datetime import datetime  # The hook never reads rows.

    quoted = [f'"{mark}"'.encode() for mark in marks]
    for line in reversed(tail.split(b"\n")):
        if any(mark in line for mark in quoted):
            with suppress(ValueError):
                row = json.loads(line)
                yield datetime.fromisoformat(text_field(row, "timestamp")).timestamp(), row
