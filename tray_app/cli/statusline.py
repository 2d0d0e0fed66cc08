"""`tidelamp statusline`. Whatever goes wrong on our side, the user's own status line still runs."""

import math
import subprocess
import time
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.activity import line_names
from ...core.activity.spool_files import SpoolFiles
from ...core.errors import InputError
from ...core.features.agents.entries import Usage
from ...core.folders import Folders
from ...core.json_fields import field, text_field
from ..agents.hook import DEFAULT_AGENT
from ..agents.payload import accept_payload, project_name, receive_stdin
from ..service.client import ring
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="DIR", help="the data folder, if not the usual one")
    parser.add_argument("own", nargs=REMAINDER, metavar="-- COMMAND", help="your status line's command")
    parser.epilog = examples("tidelamp statusline -- ~/.claude/statusline.sh")


def run(options: Namespace) -> int:
    raw = receive_stdin()
    folders = Folders.for_user()
    if options.data:
        folders = folders._replace(data=options.data)
    with suppress(OSError):
        spool = SpoolFiles(str(folders.data))
        if (payload := accept_payload(raw, spool)) and (usage := read_usage(payload, time.time())):
            spool.append(line_names.USAGE, *usage)
            ring(folders)
    command: list[str] = options.own[1:] if options.own[:1] == ["--"] else options.own
    if not command:
        return 0
    try:
        return subprocess.run(command, input=raw).returncode
    except OSError as error:
        raise InputError(f"cannot run {command[0]} ({error.strerror}); check what follows --") from None


def read_usage(payload: dict[str, Any], now: float) -> Usage | None:
    """Of the rate limits, the fullest."""
    session = text_field(payload, "session_id")
    context = _share(field(payload, "context_window"))
    limits = [field(payload, "rate_limits", name) for name in ("five_hour", "seven_day")]
    limit = max(limits, key=lambda each: _share(each) or 0)
    if not session and context is None and _share(limit) is None:
        return None
    project = project_name(text_field(payload, "workspace", "current_dir") or text_field(payload, "cwd"))
    return Usage(now, DEFAULT_AGENT, session, project, context, _share(limit), _figure(limit, "resets_at"))


def _share(window: Any) -> float | None:
    percent = _figure(window, "used_percentage")
    return None if percent is None else min(percent, 100) / 100


def _figure(window: Any, key: str) -> float | None:
    value = field(window, key)
    return value if type(value) in (int, float) and 0 <= value < math.inf else None
