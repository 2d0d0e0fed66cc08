"""The engine's `Desktop`: all that a feature's action may do on the screen.

Each call blocks, so make it on a thread of its own. A dialog is a child process.
The clipboard and the opener load on a click. Dialogs do not, so that a note can be logged during an upgrade.
"""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import TidelampError
from ...core.formats.text import one_line
from ...core.system.children import finish_child, start_child
from .dialog_programs import Dialog, DialogKind, command_for
from .markup import plain_lines

if TYPE_CHECKING:
    from subprocess import Popen

_TEXT_LIMIT = 20_000  # it travels in an argument or a variable, and Windows allows 32,767 characters

_lock = threading.Lock()
_showing: "set[Popen[bytes]]" = set()


def ask_text(title: str, prompt: str) -> str | None:
    """One line, perhaps empty; `None` if the user cancelled."""
    return _show("text", title, prompt)


def ask_text_or(title: str, prompt: str, other: str) -> tuple[str, bool] | None:
    """With a further button, and whether that was pressed. zenity then drops what was typed."""
    answer = _show("text", title, prompt, other=other)
    return None if answer is None else (answer.rpartition("\n")[2], "\n" in answer)


def ask_choice(title: str, text: str, choices: Sequence[str]) -> str | None:
    """The first is the default."""
    by_label = {one_line(choice, 200): choice for choice in choices}
    answer = _show("choice", title, text, other="\n".join(by_label))
    return None if answer is None else by_label.get(answer, choices[0])


def ask_folder(title: str) -> Path | None:
    answer = _show("folder", title, "")
    return Path(answer) if answer else None


def ask_yes_no(title: str, text: str, yes: str, no: str) -> bool:
    return _show("question", title, text, yes, no) is not None


def show_text(title: str, text: str) -> None:
    _show("report", title, text)


def copy_text(text: str) -> None:
    from . import clipboard

    clipboard.copy_text(text)


def open_path(path: Path) -> None:
    from . import opener

    opener.open_path(path)


def close_dialogs() -> None:
    """Close every open dialog, as if the user had cancelled it."""
    with _lock:
        while _showing:
            _showing.pop().kill()


def _show(
    kind: DialogKind, title: str, text: str, yes: str = "OK", no: str = "Cancel", other: str = ""
) -> str | None:
    call = command_for(Dialog(kind, one_line(title, 200), plain_lines(text, _TEXT_LIMIT), yes, no, other))
    with _lock:
        child = start_child(call.command, call.env)
        _showing.add(child)
    try:
        finished = finish_child(child, call.stdin)
    finally:
        with _lock:
            closed_by_us = child not in _showing
            _showing.discard(child)
    if not closed_by_us and call.pressed_other(finished):
        return "\n"
    if closed_by_us or call.was_cancelled(finished):
        return None
    if finished.code == 0:
        return finished.output.removesuffix("\n")
    cause = one_line(finished.complaint.rpartition("\n")[2], 200) or f"exit code {finished.code}"
    raise TidelampError(f"{os.path.basename(call.command[0])} could not show a dialog: {cause}")
