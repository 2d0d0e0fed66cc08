"""Prints data to stdout and messages to stderr, and asks questions."""

import json
import os
import sys
from pathlib import Path

from ...core.formats.text import escape_controls, one_line


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_path(path: Path) -> None:
    """Print a path on one line, with its control characters escaped."""
    print(escape_controls(str(path)).replace("\n", "\\u000a"), flush=True)


def tell(message: str) -> None:
    """Print a message for the user on stderr."""
    print(one_line(message), file=sys.stderr)


def warn(*messages: str | None) -> None:
    for message in filter(None, messages):
        tell(f"warning: {message}")


def ask(question: str) -> str | None:
    """Ask, and return the answer in lower case, or `None` when there is no more input."""
    sys.stdout.flush()
    print(question, end=" ", file=sys.stderr, flush=True)
    try:
        line = sys.stdin.readline() if sys.stdin else ""
    except UnicodeDecodeError:
        line = "?"
    if not line or not sys.stdin.isatty():
        print(file=sys.stderr)
    return line.strip().lower() if line else None


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, code: int | None) -> str:
    """Return `text` in the ANSI colour `code`, if the terminal wants colour."""
    return f"\x1b[{code}m{text}\x1b[0m" if code and wants_colour() else text
