"""`tidelamp statusline`. Whatever goes wrong on our side, the user's own status line still runs."""

import subprocess
import time
from argparse import REMAINDER
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.activity import line_names
from ...core.activity.spool_files import SpoolFiles
from ...core.errors import InputError
from ...core.features.agents.spool_entries import LimitReport, Usage, share_of
from ...core.formats.json_fields import field, number_field, text_field
from ..agents.hook import DEFAULT_AGENT
from ..agents.payload import ProjectLocation, accept_payload, receive_stdin
from ..service.client import notify_tray
from .command import Command
from .parser import Parser

_WINDOW_MINUTES = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


def configure(parser: Parser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the data folder, if not the usual one")
    parser.add_argument("own", nargs=REMAINDER, metavar="-- COMMAND", help="your status line's command")
    parser.examples("tidelamp statusline -- ~/.claude/statusline.sh")


def run(command: Command) -> int:
    raw = receive_stdin()
    folders = command.folders._replace(data=command.data or command.folders.data)
    with suppress(OSError):
        spool = SpoolFiles(str(folders.data))
        if (payload := accept_payload(raw, spool)) and (usage := read_usage(payload, time.time())):
            limits = ((line_names.LIMIT, *limit) for limit in _limits(payload, usage.time))
            spool.append_together((line_names.USAGE, *usage), *limits)
            notify_tray(folders)
    own: list[str] = command.own[1:] if command.own[:1] == ["--"] else command.own
    if not own:
        return 0
    try:
        return subprocess.run(own, input=raw).returncode
    except OSError as error:
        raise InputError(f"cannot run {own[0]} ({error.strerror}); check what follows --") from None


def read_usage(payload: dict[str, Any], now: float) -> Usage | None:
    """Of the rate limits, the fullest."""
    session = text_field(payload, "session_id")
    context = share_of(field(payload, "context_window"), "used_percentage")
    limit = max(_limits(payload, now), key=lambda each: each.used, default=None)
    if not session and context is None and limit is None:
        return None
    place = ProjectLocation(text_field(payload, "workspace", "current_dir") or text_field(payload, "cwd"))
    figures = (limit.used, limit.resets) if limit else ()
    return Usage(now, DEFAULT_AGENT, session, place.project, context, *figures)


def _limits(payload: dict[str, Any], now: float) -> list[LimitReport]:
    windows = {minutes: field(payload, "rate_limits", name) for name, minutes in _WINDOW_MINUTES.items()}
    return [
        LimitReport(now, DEFAULT_AGENT, minutes, used, number_field(window, "resets_at"))
        for minutes, window in windows.items()
        if (used := share_of(window, "used_percentage")) is not None
    ]
