"""Builds the command that shows a dialog with each system's program.

Text goes in arguments, variables or stdin, and never into a script.
Each program prints the answer and exits with 0, but has its own way to say that the user cancelled.
Our own scripts print an empty line before the text if the extra button was pressed.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Literal, NamedTuple

from ...core.errors import TidelampError
from ...core.system.children import Finished, python_module
from ...core.system.session import desktop_names, has_display
from .markup import escape, qt_markup

DialogKind = Literal["text", "folder", "question", "choice", "report"]


class Dialog(NamedTuple):
    kind: DialogKind
    title: str
    text: str
    yes: str
    no: str
    other: str = ""  # for text, the label of an extra button; for a choice, the choices, one a line


@dataclass(frozen=True)
class DialogCommand:
    command: list[str]
    was_cancelled: Callable[[Finished], bool]
    stdin: str = ""
    env: dict[str, str] | None = None
    pressed_other: Callable[[Finished], bool] = lambda _: False


_FRAME_PIXELS, _ROW_PIXELS, _TALLEST = 150, 30, 680  # the last fits a small laptop's screen
OUR_CANCEL_CODE = 3  # in our own scripts; their interpreters exit with 1 on an error


def command_for(dialog: Dialog) -> DialogCommand:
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
        return tkinter(dialog)
    raise TidelampError("no program here shows dialogs; install zenity or kdialog")


def zenity(dialog: Dialog) -> DialogCommand:
    prompt = dialog.text.replace("\\", "\\\\").replace("_", "__")  # it reads escapes and mnemonics here
    markup = escape(dialog.text).replace("\\", "\\\\")
    extra = [f"--extra-button={dialog.other}"] if dialog.other else []
    buttons = [f"--ok-label={dialog.yes}", f"--cancel-label={dialog.no}"]
    options = {
        "text": ["--entry", "--width=460", f"--text={prompt}", *extra],
        # No radio list: there a click on a label highlights the row but does not choose it.
        "choice": ["--list", "--hide-header", *_choice_layout(dialog), f"--text={markup}"],
        # Left alone it opens at Recent, where even a typed path cannot be chosen.
        "folder": ["--file-selection", "--directory", f"--filename={os.path.expanduser('~/')}"],
        "question": ["--question", "--no-markup", "--width=460", f"--text={dialog.text}", *buttons],
        "report": ["--text-info", "--width=760", "--height=520", "--font=monospace 10"],
    }[dialog.kind]
    if dialog.kind == "report" and "\n" not in dialog.text:  # a sentence or two needs no page
        options = ["--info", "--no-markup", "--width=460", f"--text={dialog.text}"]
    stdin = {"report": dialog.text, "choice": f"{dialog.other}\n"}.get(dialog.kind, "")
    command = ["zenity", f"--title={dialog.title}", *options]
    return DialogCommand(
        command,
        was_cancelled=lambda done: done.code == 1 and "open display" not in done.complaint,
        stdin=stdin,
        pressed_other=lambda done: done.code == 1 and bool(done.output),
    )


def _choice_layout(dialog: Dialog) -> list[str]:
    """Return options that make zenity's list tall enough for all its rows."""
    rows = len(dialog.other.splitlines()) + len(dialog.text.splitlines())
    return ["--column=", "--width=560", f"--height={min(_FRAME_PIXELS + _ROW_PIXELS * rows, _TALLEST)}"]


def kdialog(dialog: Dialog) -> DialogCommand:
    has_other = dialog.kind == "text" and bool(dialog.other)  # it has no extra button, so "?" stands in
    hint = f"\n(For “{dialog.other}”, type ? alone.)" if has_other else ""
    choices = [word for choice in dialog.other.split("\n") for word in (choice, choice)]  # a tag and a label
    text = qt_markup(dialog.text + hint).replace("\\", "&#92;")  # it reads backslash escapes
    options = {
        "text": ["--inputbox", text.replace("&amp;", "&amp;&amp;")],  # here `&` marks a shortcut
        "folder": ["--getexistingdirectory", os.path.expanduser("~")],
        "question": ["--yesno", text, f"--yes-label={dialog.yes}", f"--no-label={dialog.no}"],
        "choice": ["--menu", text, "--", *choices],
        "report": ["--msgbox", text.replace("  ", "&nbsp; ")],
    }[dialog.kind]
    command = ["kdialog", f"--title={dialog.title}", *options]
    return DialogCommand(
        command,
        lambda done: done.code in (1, 2),
        pressed_other=lambda done: has_other and done.output == "?\n",
    )


def tkinter(dialog: Dialog) -> DialogCommand:
    return DialogCommand([*python_module(__package__, "dialog_tk"), *dialog], _our_cancel)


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
