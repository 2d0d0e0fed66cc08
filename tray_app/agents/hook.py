"""`tidelamp hook`: puts one event into the spool and notifies the tray.

Its output would enter the agent's context, and exit status 2 would block the agent, so it is silent and
always succeeds. Only with `--check-repeats` may it answer the end of a turn.

It runs twice for each tool call while the agent waits, and may take 2.5 times as long as starting Python.
So no module that it loads may import a library, `typing`, `pathlib`, `datetime` or `threading` at the top.
Those modules set `TYPE_CHECKING` themselves, and use `os.path`. A test lists what the hook loads.
"""

import json
import os
import select
import socket
import sys
import time
from contextlib import suppress

from ...core.activity.spool import Spool
from ...core.agents.adapter import DEFAULT_AGENT, ORDER, Adapter, Payload, adapter_of
from ...core.agents.events import ELICITATION, RATE_LIMIT, EventKind
from ...core.formats.json_input import field, list_field, parse_json, text_field
from ...core.git.files import find_work_tree, git_folder_of, main_path, read_branch, read_reflog
from ...core.system.data_folder import data_folder_text
from ...core.system.identity import pid_namespace, start_ticks
from ...core.system.stalls import mount_responds

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024

_DISCARD_BYTES = 16 * MAX_PAYLOAD_BYTES
_PATIENCE_SECONDS = 2
_QUESTION_NOTICES = ("elicitation_dialog", "elicitation_url_dialog", "agent_needs_input")


class ProjectLocation:
    """The project that holds a folder. A folder that is not on this machine has only a name."""

    def __init__(self, folder: str) -> None:
        is_folder = os.path.isabs(folder) and mount_responds(folder) and os.path.isdir(folder)
        self.folder = os.path.realpath(folder) if is_folder else ""
        self.work_tree = (find_work_tree(folder) or "") if is_folder else ""
        self.git_folder = git_folder_of(self.work_tree) if self.work_tree else None
        main = main_path(self.work_tree, self.git_folder) or folder
        self.repository = os.path.realpath(main) if is_folder else ""
        # It is named after the repository, so that a subfolder or a linked work tree is the same project.
        name = main.replace("\\", "/").rstrip("/").rpartition("/")[2]
        self.project = name.removesuffix(".git") if self.work_tree else name


def run_hook(arguments: list[str]) -> int:
    with suppress(BaseException):  # A full disk, a closed stdin or Ctrl-C is not the agent's concern.
        agent = _option(arguments, "--agent") or DEFAULT_AGENT
        folder = _option(arguments, "--data") or data_folder_text()
        spool, checks = Spool(folder), "--check-repeats" in arguments
        if agent == "git":
            is_queued = _spool_commit(spool)
        else:
            is_queued = spool_event(spool, agent, receive_stdin(), folder, checks)
        if is_queued:
            _notify_tray(folder)
    return 0


def receive_stdin() -> bytes:
    """Return stdin, to just past the size limit. The rest is discarded, to spare the agent a broken pipe."""
    payload, total = bytearray(), 0
    with suppress(OSError):
        while total < _DISCARD_BYTES and _has_input() and (chunk := os.read(0, 1 << 16)):
            total += len(chunk)
            if len(payload) <= MAX_PAYLOAD_BYTES:
                payload += chunk
    return bytes(payload)


def parse_payload(raw: bytes, spool: Spool) -> Payload:
    """Return the JSON object in `raw`. Anything else gives an empty one, and is counted for `doctor`."""
    if len(raw) <= MAX_PAYLOAD_BYTES:
        with suppress(ValueError, TypeError):
            # A stray byte in a tool's output must not cost the event.
            return {**parse_json(raw.decode(json.detect_encoding(raw), "replace").strip() or "{}")}
    spool.count_drop()
    return {}


def spool_event(spool: Spool, agent: str, raw: bytes, data: str = "", checks_repeats: bool = False) -> bool:
    """Queue the event that a payload reports, and return whether there was one."""
    adapter = adapter_of(agent)
    payload = adapter.translate(parse_payload(raw, spool))
    if not (what := adapter.meaning(payload)):
        return False
    place = ProjectLocation(text_field(payload, "cwd"))
    is_dialog = payload.get("notification_type") in _QUESTION_NOTICES
    event: Payload = {
        "time": time.time(),
        "agent": agent,
        "session": text_field(payload, "session_id")
        or str(_as_id(payload.get("session_id")) or place.project),
        "what": what,
        "project": place.project,
        "tool": ELICITATION if is_dialog else text_field(payload, "tool_name"),
        "call": text_field(payload, "tool_use_id"),
        "subagent": text_field(payload, "agent_id"),
        "error": RATE_LIMIT if payload.get("error") == RATE_LIMIT else "",
        "order": _as_id(os.environ.get(ORDER)) or 0,
    }
    if not event["subagent"]:
        event |= _session_details(adapter, payload, place)
        if what in (EventKind.TURN_ENDED, EventKind.TURN_FAILED):
            event["background"] = _running_subagents(payload)
        with suppress(Exception):  # The event matters more than the check, which needs an extra.
            if data and place.git_folder and what is EventKind.PROMPTED:
                from ...core.features.patterns.turn_starts import note_turn_start  # Most events need none.

                note_turn_start(data, event["session"], place.work_tree, place.git_folder)
            # An agent that a hook has just sent back may always stop.
            elif checks_repeats and what is EventKind.TURN_ENDED and not payload.get("stop_hook_active"):
                from .repeats_hook import send_back

                if place.git_folder and send_back(data, event["session"], place.work_tree):
                    return False  # The turn goes on.
    spool.append_fields("AgentEvent", event)
    return True


def _session_details(adapter: Adapter, payload: Payload, place: ProjectLocation) -> Payload:
    """Return the fields of an event that say where its session runs."""
    pid = _as_id(payload.get("pid") or os.environ.get(adapter.pid_variable))
    process = {"pid": pid, "start_ticks": start_ticks(pid), "pid_namespace": pid_namespace()} if pid else {}
    trace_file = adapter.trace_file(payload, pid)
    return process | {
        "folder": place.folder,
        "repository": place.repository,
        "branch": read_branch(place.git_folder) if place.git_folder else "",
        "trace_file": trace_file,
        "has_trace": os.path.isfile(trace_file),
        "account": adapter.account(),
    }


def _as_id(given: object) -> int | None:
    """Return the process id that a number or its digits give, or `None` for anything else."""
    digits = str(given)
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _running_subagents(payload: Payload) -> list[str] | None:
    """Return the subagents that outlast the turn, or `None` if the payload does not say.

    Background commands are left out, because one such as a server would keep the run working for ever.
    """
    if not isinstance(payload.get("background_tasks"), list):
        return None
    tasks = list_field(payload, "background_tasks")[:100]
    running = (task for task in tasks if field(task, "status") in ("running", "pending"))
    return [text_field(task, "id") for task in running if field(task, "type") == "subagent"]


def _spool_commit(spool: Spool) -> bool:
    """Queue the commit that git has just made here, and return whether there was one."""
    place = ProjectLocation(os.getcwd())
    if place.git_folder is None:
        return False
    # The id keeps the tray from counting the commit again. Without a reflog the tray cannot see it anyway.
    _, commit_id = (read_reflog(place.git_folder) or [(0, "")])[-1]
    if commit_id is None:
        return False
    commit = {"time": time.time(), "kind": "commit", "name": "commit", "work": "generative"}
    where = {"project": place.project, "repository": place.repository, "folder": place.folder}
    spool.append_fields("Activity", commit | where | {"session": commit_id})
    return True


def _has_input() -> bool:
    """Wait for stdin, unless it is a terminal. A caller may fall silent without closing it."""
    if os.isatty(0):
        return False
    return sys.platform == "win32" or any(select.select([0], [], [], _PATIENCE_SECONDS))


def _notify_tray(folder: str) -> None:
    """Do what `client.notify_tray` does, whose module is too slow to import. Raise if no tray runs."""
    if sys.platform == "win32":
        os.close(os.open(r"\\.\pipe\tidelamp-" + folder.replace("\\", "/"), os.O_RDWR))
    else:
        os.chdir(folder)  # A socket's path may be only 104 bytes long.
        with socket.socket(socket.AF_UNIX) as connection:
            connection.setblocking(False)
            connection.connect("control.sock")


def _option(arguments: list[str], flag: str) -> str | None:
    """Return a flag's value. Unlike argparse, this is quick to import and never fails."""
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = argument.partition("=")
        if name == flag:
            return value if equals else following
    return None
