"""`tidelamp hook`: spools one event and rings the tray.

It runs twice for each tool call while the agent waits, so it imports next to nothing. Its output would
enter the agent's context and exit status 2 would block the agent, so it is silent and always succeeds.
"""

from __future__ import annotations

import os
import sys
import time

from ...core.activity import line_names
from ...core.activity.spool_files import SpoolFiles, WholePath
from ...core.formats.json_fields import field, text_field
from ...core.git.files import read_reflog
from ...core.git.refs import read_branch
from ...core.system.identity import pid_namespace, start_ticks
from ...core.system.stalls import mount_responds
from ...core.system.xdg import xdg_home
from .payload import ProjectLocation, accept_payload, receive_stdin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULT_AGENT = "claude-code"

_EVENTS = {
    "SessionStart": line_names.SESSION_BEGAN,
    "SessionEnd": line_names.SESSION_ENDED,
    "UserPromptSubmit": line_names.PROMPTED,
    "PreToolUse": line_names.CALL_BEGAN,
    "PostToolUse": line_names.CALL_SUCCEEDED,
    "PostToolUseFailure": line_names.CALL_FAILED,
    "PermissionRequest": line_names.ASKED,
    "Stop": line_names.TURN_ENDED,
    "StopFailure": line_names.TURN_ENDED,
    "Interrupt": line_names.TURN_INTERRUPTED,
    "SubagentStart": line_names.SUBAGENT_BEGAN,
    "SubagentStop": line_names.SUBAGENT_ENDED,
}
_NOTIFICATIONS = {
    "permission_prompt": line_names.STILL_ASKING,
    "elicitation_dialog": line_names.STILL_ASKING,
    "idle_prompt": line_names.AT_PROMPT,
}


def run_hook(arguments: list[str]) -> int:
    try:
        agent = _option(arguments, "--agent") or DEFAULT_AGENT
        data_folder = _option(arguments, "--data") or _default_data_folder()
        spool = SpoolFiles(data_folder)
        if _spool_commit(spool) if agent == "git" else spool_event(spool, agent, receive_stdin()):
            _notify_tray(data_folder)
    except BaseException:  # a full disk, a closed stdin, Ctrl-C: none is the agent's concern
        pass
    return 0


def spool_event(spool: SpoolFiles, agent: str, raw: bytes) -> bool:
    """Only names, ids and places are taken from the payload, never a prompt, an input or an output."""
    payload = accept_payload(raw, spool)
    what = _meaning(payload)
    if not what:
        return False
    place = ProjectLocation(text_field(payload, "cwd"))
    if agent == "codex" and what == line_names.ASKED:
        from .codex_review import reviews_automatically

        if reviews_automatically(_transcript(payload), place.work_tree):
            return False
    session = text_field(payload, "session_id") or place.project
    run = (time.time(), agent, session)
    lines: list[tuple[object, ...]] = []
    if not text_field(payload, "agent_id"):  # a subagent has its own transcript, and maybe a work tree
        lines.append((line_names.RUN, *run, *_run_details(agent, session, payload, place)))
        tasks = field(payload, "background_tasks")
        if what == line_names.TURN_ENDED and hasattr(tasks, "append"):
            lines.append((line_names.BACKGROUND, *run, *_running_subagents(tasks)))
    spool.append_together(*lines, (line_names.EVENT, *run, place.project, what, *_call(payload)))
    return True


def _call(payload: dict[str, Any]) -> tuple[str, str, str]:
    tool, call = text_field(payload, "tool_name"), text_field(payload, "tool_use_id")
    if payload.get("hook_event_name") == "StopFailure":
        is_limit = payload.get("error") == line_names.RATE_LIMIT
        tool, call = line_names.ERROR, line_names.RATE_LIMIT if is_limit else ""
    elif payload.get("notification_type") == "elicitation_dialog":
        tool = line_names.ELICITATION
    return tool, call, text_field(payload, "agent_id")


def _run_details(
    agent: str, session: str, payload: dict[str, Any], place: ProjectLocation
) -> tuple[object, ...]:
    # Whatever Claude Code starts inherits its variable, other agents too.
    given = str(payload.get("pid") or (os.environ.get("CLAUDE_PID") if agent == DEFAULT_AGENT else ""))
    pid = int(given) if given.isdecimal() and len(given) < 10 else 0
    process = (pid, start_ticks(pid), pid_namespace()) if pid > 0 else ("", "", "")
    trace = _transcript(payload) if agent == "codex" else ""
    if pid and agent == DEFAULT_AGENT:
        trace = os.path.join(_agent_home("CLAUDE_CONFIG_DIR", "~/.claude"), "sessions", f"{pid}.json")
    elif agent == "copilot":
        folder = os.path.join(_agent_home("COPILOT_HOME", "~/.copilot"), "session-state")
        trace = os.path.join(folder, os.path.basename(session), "events.jsonl")
    branch = read_branch(place.git_folder) if place.git_folder else ""
    has_trace = "1" if trace and mount_responds(trace) and os.path.isfile(trace) else ""
    return *process, WholePath(place.folder), WholePath(place.repository), branch, WholePath(trace), has_trace


def _agent_home(variable: str, default: str) -> str:
    return os.path.abspath(os.environ.get(variable) or os.path.expanduser(default))


def _transcript(payload: dict[str, Any]) -> str:
    path = text_field(payload, "transcript_path")
    return path if os.path.isabs(path) and mount_responds(path) and os.path.isfile(path) else ""


def _running_subagents(tasks: Any) -> list[str]:
    """A background command, such as a server, may never end, so it keeps no turn open."""
    subagents = (task for task in tasks[:100] if field(task, "type") == "subagent")
    return [text_field(task, "id") for task in subagents if field(task, "status") in ("running", "pending")]


def _notify_tray(data_folder: str) -> None:
    """What `client.notify_tray` does, without its imports. Raises `OSError` when no tray runs."""
    if sys.platform == "win32":
        os.close(os.open(r"\\.\pipe\tidelamp-" + data_folder.replace("\\", "/"), os.O_RDWR))
        return
    import _socket

    os.chdir(data_folder)  # a socket's path may be only 104 bytes long
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.setblocking(False)
        connection.connect("control.sock")
    finally:
        connection.close()


def _meaning(payload: dict[str, Any]) -> str | None:
    what = _EVENTS.get(text_field(payload, "hook_event_name"))
    if payload.get("hook_event_name") == "Notification":
        return _NOTIFICATIONS.get(text_field(payload, "notification_type"))
    if what == line_names.SESSION_BEGAN and payload.get("source") == "compact":
        return None  # the same turn goes on
    if what in (line_names.CALL_SUCCEEDED, line_names.CALL_FAILED):
        if True in (payload.get("is_interrupt"), field(payload, "tool_response", "interrupted")):
            return line_names.CALL_INTERRUPTED
        if field(payload, "tool_response", "isError") or field(payload, "tool_response", "success") is False:
            return line_names.CALL_FAILED
    return what


def _spool_commit(spool: SpoolFiles) -> bool:
    place = ProjectLocation(os.getcwd())
    if place.git_folder is None:
        return False
    moves = read_reflog(place.git_folder)
    commit_id = moves[-1][1] if moves else ""  # with no reflog the watch is blind, so no id is needed
    if commit_id is None:
        return False
    commit = ("commit", "commit", place.project, "", commit_id, "ok", "generative", 1)
    spool.append_together(
        (line_names.REPOSITORY, now := time.time(), WholePath(place.repository), WholePath(place.folder)),
        (line_names.ACTIVITY, now, *commit),
    )
    return True


def _option(arguments: list[str], flag: str) -> str | None:
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = argument.partition("=")
        if name == flag:
            return value if equals else following
    return None


def _default_data_folder() -> str:
    if sys.platform == "linux":  # importing `Folders` would double the hook's time
        return os.path.join(xdg_home("DATA"), "tidelamp")

    from ...core.system.folders import Folders

    return str(Folders.for_user().data)
