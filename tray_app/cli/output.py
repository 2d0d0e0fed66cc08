"""Data goes to stdout and messages to stderr."""

import json
import os
import sys
from pathlib import Path

from ...core.text import escape_controls, one_line


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_path(path: Path) -> None:
    print(escape_controls(str(path)).replace("\n", "\\u000a"), flush=True)


def tell(message: str) -> None:
    print(one_line(message), file=sys.stderr)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
