"""Builds the command that shows a dialog with each system's program.

Text goes in arguments, variables or stdin, and never into a script.
Each program prints the answer and exits with 0, but has its own way to say that the user cancelled.
Our own scripts print an empty line before the text if the extra button was pressed.
"""

import os
import sys
import textwrap
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Literal, NamedTuple

import msgspec

from ...core.errors import TidelampError
from ...core.system.children import Finished, python_module
from ...core.system.session import desktop_names, has_display
from .markup import escape, qt_markup


class Dialog(NamedTuple):
    kind: Literal["text", "folder", "question", "choice", "checklist", "message"]
    title: str
    text: str
    yes: str = "OK"
    no: str = "Cancel"
    # For text, this is the label of an extra button. For a list it is the rows, one a line, and in a
    # checklist each begins with 1 if it is ticked and 0 if not. The answer is the ticked labels, one a line.
    other: str = ""


class DialogCommand(msgspec.Struct, frozen=True):
    """How to run a dialog's program, and how to tell from its end which button was pressed."""

    command: list[str]
    was_cancelled: Callable[[Finished], bool]
    stdin: str = ""
    env: dict[str, str] | None = None
    pressed_other: Callable[[Finished], bool] = lambda _: False


_FRAME_PIXELS, _ROW_PIXELS, _LINE_PIXELS = 170, 30, 20
_COLUMNS, _TALLEST = 72, 680  # these fit a small laptop's screen
OUR_CANCEL_CODE = 3  # in our own scripts; their interpreters exit with 1 on an error


def command_for(dialog: Dialog) -> DialogCommand:
    """Return the command that shows `dialog` with the program that suits this desktop."""
    if sys.platform == "darwin":
        return osascript(dialog)
    if sys.platform == "win32":
        return powershell(dialog)
    if not has_display():
        raise TidelampError("there is no display for a dialog; use the `tidelamp` command instead")
    has_zenity = which("zenity")
    if which("kdialog") and ("kde" in desktop_names() or not has_zenity):
        return kdialog(dialog)
    if has_zenity:
        return zenity(dialog)
    if find_spec("_tkinter") and find_spec("tkinter"):
        return DialogCommand([*python_module(__package__, "dialog_tk"), *dialog], _our_cancel)
    raise TidelampError("no program here shows dialogs; install zenity or kdialog")


def wrapped(text: str) -> str:
    """Break long lines, because zenity and kdialog make a dialog as wide as its longest line or word."""
    return "\n".join(textwrap.fill(line, _COLUMNS, break_on_hyphens=False) for line in text.split("\n"))


def zenity(dialog: Dialog) -> DialogCommand:
    text, rows = wrapped(dialog.text), dialog.other.splitlines()
    prompt = text.replace("\\", "\\\\").replace("_", "__")  # it reads escapes and mnemonics here
    markup = escape(text).replace("\\", "\\\\")
    plain = ["--no-markup", "--no-wrap", f"--text={text}"]
    height = min(_FRAME_PIXELS + _ROW_PIXELS * len(rows) + _LINE_PIXELS * text.count("\n"), _TALLEST)
    size = ["--width=560", f"--height={height}"]
    listing = ["--list", "--hide-header", "--column=", *size, f"--text={markup}"]
    options = {
        "text": ["--entry", "--width=460", f"--text={prompt}", *(f"--extra-button={row}" for row in rows)],
        "choice": listing,  # In a radio list, a click on a label highlights the row but does not choose it.
        "checklist": [*listing, "--column=", "--checklist", "--separator=\n", f"--ok-label={dialog.yes}"],
        # Left alone it opens at Recent, where even a typed path cannot be chosen.
        "folder": ["--file-selection", "--directory", f"--filename={os.path.expanduser('~/')}"],
        "question": ["--question", *plain, f"--ok-label={dialog.yes}", f"--cancel-label={dialog.no}"],
        "message": ["--info", *plain],
    }[dialog.kind]
    if dialog.kind == "checklist":
        rows = [f"{'TRUE' if row[0] == '1' else 'FALSE'}\n{row[1:]}" for row in rows]
    return DialogCommand(
        ["zenity", f"--title={dialog.title}", *options],
        was_cancelled=lambda done: done.code == 1 and "open display" not in done.complaint,
        stdin="" if dialog.kind == "text" else "".join(f"{row}\n" for row in rows),
        pressed_other=lambda done: done.code == 1 and bool(done.output),
    )


def kdialog(dialog: Dialog) -> DialogCommand:
    has_other = dialog.kind == "text" and bool(dialog.other)  # it has no extra button, so "?" stands in
    hint = f"\n(For “{dialog.other}”, type ? alone.)" if has_other else ""
    if dialog.kind == "checklist":  # it draws no check boxes
        hint = "\nHighlighted rows are on. Click a row to switch it."
    rows = dialog.other.splitlines()
    choices = [word for row in rows for word in (row, row)]  # a tag and a label
    ticks = [word for row in rows for word in (row[1:], row[1:], "on" if row[:1] == "1" else "off")]
    text = qt_markup(wrapped(dialog.text + hint)).replace("\\", "&#92;")  # it reads backslash escapes
    options = {
        # In this one, `&` marks a shortcut.
        "text": ["--geometry=460x120", "--inputbox", text.replace("&amp;", "&amp;&amp;")],
        "folder": ["--getexistingdirectory", os.path.expanduser("~")],
        "question": ["--yesno", text, f"--yes-label={dialog.yes}", f"--no-label={dialog.no}"],
        "choice": ["--menu", text, "--", *choices],
        "checklist": ["--separate-output", "--checklist", text, "--", *ticks],
        "message": ["--msgbox", text],
    }[dialog.kind]
    return DialogCommand(
        ["kdialog", f"--title={dialog.title}", *options],
        lambda done: done.code in (1, 2),
        pressed_other=lambda done: has_other and done.output == "?\n",
    )


def osascript(dialog: Dialog) -> DialogCommand:
    # The kind comes first and ends the options, so no later argument is read as one.
    command = ["/usr/bin/osascript", "-e", _script("dialog.applescript"), *dialog]
    return DialogCommand(command, lambda done: done.complaint.endswith("(-128)"))


def powershell(dialog: Dialog) -> DialogCommand:
    windows = os.environ.get("SYSTEMROOT", r"C:\Windows")
    program = os.path.join(windows, r"System32\WindowsPowerShell\v1.0\powershell.exe")
    variables = {f"TIDELAMP_{name.upper()}": value for name, value in dialog._asdict().items()}
    # The script is passed as a command, because the default execution policy refuses script files.
    command = [program, "-NoProfile", "-NonInteractive", "-STA", "-Command", _script("dialog.ps1")]
    return DialogCommand(command, _our_cancel, env=variables)


def _our_cancel(finished: Finished) -> bool:
    """Return whether our script was cancelled. No output counts too: Wine's PowerShell runs nothing."""
    return finished.code == OUR_CANCEL_CODE or (finished.code == 0 and not finished.output)


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
