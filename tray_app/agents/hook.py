"""`tidelamp hook`: spools one event and rings the tray.

It runs twice for each tool call while the agent waits, so it imports next to nothing. Its output would
enter the agent's context and exit status 2 would block the agent, so it is silent and always succeeds.
"""

from __future__ import annotations

import os
import sys
import time

from ...core.activity import line_names
from ...core.activity.spool_files import SpoolFiles
from ...core.git.files import find_git_folder, read_reflog
from ...core.json_fields import field, text_field
from .payload import accept_payload, project_name, receive_stdin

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
            _ring(data_folder)
    except BaseException:  # a full disk, a closed stdin, Ctrl-C: none is the agent's concern
        pass
    return 0


def spool_event(spool: SpoolFiles, agent: str, raw: bytes) -> bool:
    """Only names and ids are taken from the payload, never a prompt, an input or an output."""
    payload = accept_payload(raw, spool)
    what = _meaning(payload)
    if what:
        project = project_name(text_field(payload, "cwd"))
        session = text_field(payload, "session_id") or project
        call = (text_field(payload, key) for key in ("tool_name", "tool_use_id", "agent_id"))
        spool.append(line_names.EVENT, time.time(), agent, session, project, what, *call)
    return bool(what)


def _ring(data_folder: str) -> None:
    """What `control.ring` does, without its imports. Raises `OSError` when no tray runs."""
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
    folder = os.getcwd()
    git_folder = find_git_folder(folder)
    if git_folder is None:
        return False
    moves = read_reflog(git_folder)
    commit_id = moves[-1][1] if moves else ""  # with no reflog the watch is blind, so no id is needed
    if commit_id is None:
        return False
    project = project_name(folder)
    spool.append(
        line_names.ACTIVITY, time.time(), "commit", "commit", project, "", commit_id, "ok", "generative", 1
    )
    return True


def _option(arguments: list[str], flag: str) -> str | None:
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = argument.partition("=")
        if name == flag:
            return value if equals else following
    return None


def _default_data_folder() -> str:
    if sys.platform == "linux":  # asking platformdirs would double the hook's time
        base = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        if os.path.isabs(base) and os.path.isdir(usual := os.path.join(base, "tidelamp")):
            return usual

    from ...core.folders import Folders

    return str(Folders.for_user().data)
