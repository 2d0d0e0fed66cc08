"""Codex. The hooks of all its terminals run in one daemon, so a session's terminal is found by its folder.

`codex exec` and an editor's Codex run their own hooks, but only on Linux can the hook see that. A session is
listed from its first prompt, and one that is killed leaves without a notification. A failed shell command is
reported as a success.
"""

from __future__ import annotations

import os
from contextlib import suppress

from ..formats.json_input import field, number_field, share_field, text_field
from ..git.files import read_tail
from .adapter import Adapter, Payload, last_rows, standard_events
from .events import EventKind, Status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .reports import Trace, TraceSource

_REVIEWER = "approvals_reviewer"
_AUTOMATIC_REVIEWERS = ("auto_review", "guardian_subagent")  # The second is the older name of the first.
_TAIL_BYTES = 1024 * 1024


class Codex(Adapter):
    title = "Codex"
    events = standard_events(without=("PostToolUseFailure", "Notification", "StopFailure"))
    question_tools = Adapter.question_tools | {"request_user_input"}
    shell_tool, shell_variable = "Bash", "CODEX_THREAD_ID"
    folder_variable, usual_folder, file = "CODEX_HOME", ".codex", "hooks.json"
    next_step = "Codex skips new hooks until you trust them: start it and type /hooks."
    oldest_version = (0, 148, 0)  # Before it, a hook that is to run in the background is skipped.
    hook_timeout = 3  # Codex warns of a longer limit on Interrupt and SessionEnd.
    has_limits = shares_a_daemon = True
    abandons_sessions = traces_in_transcript = True
    awaited_events = (EventKind.SESSION_ENDED,)

    def translate(self, payload: Payload) -> Payload:
        return {"pid": _own_process()} | payload

    def meaning(self, payload: Payload) -> EventKind | None:
        """Return what the event means. A request that is reviewed automatically asks nobody."""
        what = super().meaning(payload)
        return None if what is EventKind.ASKED and self._reviewer(payload) in _AUTOMATIC_REVIEWERS else what

    def read_status(self, tail: bytes) -> tuple[Status | None, float]:
        """Read how the last turn ended. After a plan it asks whether to go ahead, and fires no hook."""
        rows = last_rows(tail, "task_started", "task_complete", "turn_aborted", "Plan")
        (at, row), (_, earlier) = next(rows, (0, None)), next(rows, (0, None))
        kind = text_field(row, "payload", "type")
        has_failed = kind == "task_complete" and field(row, "payload", "error")
        if kind == "task_complete" and not has_failed and field(earlier, "payload", "item", "type") == "Plan":
            return Status.PLAN, at
        return Status.INTERRUPTED if kind == "turn_aborted" else Status.FAILED if has_failed else None, at

    def read_trace(self, source: TraceSource, tail: bytes, trace: Trace) -> Trace:
        """Also read the latest context use and limits. Where a row lacks them, an earlier row gives them."""
        from .reports import LimitReport, Usage

        time, context, limits = 0, None, tuple[LimitReport, ...]()
        for at, row in last_rows(tail, "token_count"):
            time, given = time or at, field(row, "payload", "rate_limits")
            tokens = number_field(row, "payload", "info", "last_token_usage", "total_tokens")
            window = number_field(row, "payload", "info", "model_context_window")
            if context is None and tokens is not None and window:
                context = min(tokens / window, 1)
            if not limits and text_field(given, "limit_id") in ("", "codex"):  # Any other is one model's own.
                limits = tuple(
                    LimitReport(max(1, minutes), used, number_field(given, name, "resets_at"))
                    for name in ("primary", "secondary")
                    if (minutes := number_field(given, name, "window_minutes"))
                    and (used := share_field(given, name, "used_percent")) is not None
                )
            if limits and context is not None:
                break
        usage = Usage(time, source.agent, source.session, "", context, limits)
        return super().read_trace(source, tail, trace)._replace(usage=usage)

    def obstacle(self, file: str, settings: Payload) -> str | None:
        is_off = field(_read_config(folder := os.path.dirname(file)), "features", "hooks") is False
        return f"`hooks = false` in config.toml in {folder} turns all hooks off" if is_off else None

    def _reviewer(self, payload: Payload) -> str:
        """Return who reviews approvals. The transcript comes first, as flags overrule the settings."""
        transcript = read_tail(self.trace_file(payload, None), _TAIL_BYTES)
        _, found, rest = transcript.rpartition(f'"{_REVIEWER}":"'.encode())
        if found:
            return rest.partition(b'"')[0].decode("ascii", "replace")
        config = _read_config(self.folder())
        profile = field(config, "profiles", text_field(config, "profile"))
        return text_field(profile, _REVIEWER) or text_field(config, _REVIEWER)


def _own_process() -> int | None:
    """Return the Codex that runs this hook, directly or through a shell, unless that is the daemon."""
    pid = os.getppid()
    with suppress(OSError, IndexError):
        for _ in range(2):
            with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as words:
                name, _, fields = stat.read().rpartition(b")")
                if name.endswith(b"(codex"):
                    return None if b"\0--listen" in words.read() else pid
            pid = int(fields.split()[1])
    return None


def _read_config(folder: str) -> Payload:
    """Return the settings in a folder's `config.toml`, or none if they cannot be parsed."""
    import tomllib  # Importing it at the top would slow every call of the hook, and few need it.

    try:
        return tomllib.loads(read_tail(os.path.join(folder, "config.toml"), _TAIL_BYTES).decode("utf-8-sig"))
    except ValueError:
        return {}


ADAPTER = Codex
