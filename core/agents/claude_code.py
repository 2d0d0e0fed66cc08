"""Claude Code. Its hooks are the standard ones, and it keeps each process's status in a small file.

It fires no hook for an edit whose text does not match, so that failure is not counted. Its file outranks its
hooks: a run has not finished while a workflow or another Stop hook keeps it busy.
"""

from __future__ import annotations

import json
import os
import sys

from ..formats.json_input import field, list_field, number_field, share_field, text_field
from .adapter import Adapter, Payload, standard_events
from .events import EventKind, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .reports import Trace, TraceSource, Usage

if sys.platform == "win32":
    import shutil

_WINDOW_MINUTES = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}
# It also waits in a menu that the user has opened, which asks nothing of them and so is not listed.
_STATUSES = {
    "busy": Status.BUSY,
    "idle": Status.IDLE,
    "shell": Status.IDLE,  # Only a background command runs, which may be a server.
    "permission prompt": Status.APPROVAL,
    "sandbox request": Status.APPROVAL,
    "worker request": Status.APPROVAL,
    "input needed": Status.QUESTION,
    "goal proposal": Status.QUESTION,
}


class ClaudeCode(Adapter):
    title, program = "Claude Code", "claude"
    events = standard_events(without=("Interrupt",))
    pid_variable = "CLAUDE_PID"
    folder_variable, usual_folder, file = "CLAUDE_CONFIG_DIR", ".claude", "settings.json"
    next_step = "New sessions will report to the lamp."
    oldest_version = (2, 1, 78)  # Before it, `StopFailure` makes it ignore the whole file of settings.
    has_status_line = has_limits = True
    awaited_events = (EventKind.SESSION_ENDED,)  # It exits at once, and would end that hook.

    def translate(self, payload: Payload) -> Payload:
        """Drop the list of background tasks while a workflow runs, since that omits its subagents."""
        tasks = list_field(payload, "background_tasks")
        running = [field(task, "type") for task in tasks if field(task, "status") == "running"]
        return payload | {"background_tasks": None} if "workflow" in running else payload

    def read_status_line(self, payload: Payload, now: float) -> Usage:
        from .reports import LimitReport, Usage

        limits = tuple(
            LimitReport(minutes, used, number_field(payload, "rate_limits", name, "resets_at"))
            for name, minutes in _WINDOW_MINUTES.items()
            if (used := share_field(payload, "rate_limits", name, "used_percentage")) is not None
        )
        folder = text_field(payload, "workspace", "current_dir") or text_field(payload, "cwd")
        context = share_field(payload, "context_window", "used_percentage")
        session = text_field(payload, "session_id")
        return Usage(now, self.name, session, folder, context, limits, self.account())

    def trace_file(self, payload: Payload, pid: int | None) -> str:
        return os.path.join(self.folder(), "sessions", f"{pid}.json") if pid else ""

    def read_trace(self, source: TraceSource, tail: bytes, trace: Trace) -> Trace:
        """Read its status, its name and its job. A name that tells of the prompt is left out."""
        said = json.loads(tail)
        word, start = text_field(said, "status"), field(said, "procStart")
        is_other_process = start and source.start_ticks and str(start) != source.start_ticks
        if field(said, "sessionId") != source.session or is_other_process or not word:
            raise ValueError("it is about another process or session")
        written, changed = os.path.getmtime(source.file), (number_field(said, "statusUpdatedAt") or 0) / 1000
        name, origin, job = (text_field(said, key) for key in ("name", "nameSource", "jobId"))
        return trace._replace(
            status=_STATUSES.get(text_field(said, "waitingFor") if word == "waiting" else word),
            status_at=changed if 0 < changed < written + 1 else written,
            # A job is named after its prompt, with no source.
            name=name if origin == "user" or not (origin or job) else "",
            twin_name=name if origin == "derived" else "",
            job=job,
            shown_job=text_field(said, "parkedJobId"),
            is_spare=field(said, "spare") is True,
        )

    def uses_powershell(self) -> bool:
        """Tell whether hooks run in PowerShell. On Windows they run in Git Bash where there is one."""
        return sys.platform == "win32" and not (os.getenv("CLAUDE_CODE_GIT_BASH_PATH") or shutil.which("git"))

    def handler(self, command: str) -> Payload:
        return super().handler(command) | ({"shell": "powershell"} if self.uses_powershell() else {})


ADAPTER = ClaudeCode
