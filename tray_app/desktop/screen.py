"""What a feature's action may do on the screen: show dialogs, copy text and open files.

This module is the engine's `Desktop`. Each call blocks, so the tray makes it on a thread of its own.
A dialog is a child process.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from select import select
from shutil import which
from subprocess import DEVNULL, Popen

from ...core.engine.view import Action, Item
from ...core.errors import TidelampError
from ...core.formats.text import one_line
from ...core.system.children import finish_child, leave_running, python_module, run_child, start_child
from ...core.system.folders import as_others_see
from ...core.system.session import has_display
from .dialog_programs import Dialog, command_for, wrapped
from .markup import plain_lines

if sys.platform == "win32":
    import pyperclip  # on Linux it would need programs that few desktops have
elif sys.platform != "darwin":
    from ...core.system.dbus import Address, DbusConnection, DbusError

_MOST_LINES, _LONGEST_TITLE = 28, 72  # a dialog with more would not fit a small laptop's screen
_COPY_SECONDS = 10
_OPEN_SECONDS = 1.0  # an opener that fails does so at once; one that works may stay until its editor closes
_BACK = "‹ Back"

_showing: set[Popen[bytes]] = set()


def ask_text(title: str, prompt: str) -> str | None:
    """Ask for one line, which may be empty. Return `None` if the user cancels."""
    return _show(Dialog("text", title, prompt))


def ask_text_or(title: str, prompt: str, other: str) -> tuple[str, bool] | None:
    """Return a typed line, and whether the extra button was pressed. zenity then drops the text."""
    answer = _show(Dialog("text", title, prompt, other=other))
    return None if answer is None else (answer.rpartition("\n")[2], "\n" in answer)


def ask_choice(title: str, text: str, choices: Sequence[str]) -> str | None:
    """Ask for one of `choices`, of which the first is the default."""
    by_label = {one_line(choice, 200): choice for choice in choices}
    answer = _show(Dialog("choice", title, text, other="\n".join(by_label)))
    return None if answer is None else by_label.get(answer, choices[0])


def ask_checklist(title: str, text: str, ticks: Mapping[str, bool], yes: str) -> set[str] | None:
    """Show a check box for each label, and return the labels that end up ticked. `yes` names the button."""
    rows = "\n".join(f"{is_ticked:d}{label}" for label, is_ticked in ticks.items())
    answer = _show(Dialog("checklist", title, text, yes, other=rows))
    return None if answer is None else set(answer.splitlines())


def ask_folder(title: str) -> Path | None:
    answer = _show(Dialog("folder", title, ""))
    return Path(answer) if answer else None


def ask_yes_no(title: str, text: str, yes: str, no: str) -> bool:
    return _show(Dialog("question", title, text, yes, no)) is not None


def show_text(title: str, text: str) -> None:
    """Show a few sentences. A longer text is cut, and the dialog offers to copy all of it."""
    if _fitting(text) == text:
        _show(Dialog("message", title, text))
    elif ask_yes_no(title, text, "Copy all", "Close"):
        copy_text(text)


def _fitting(text: str) -> str:
    """Return `text`, or its first lines if it would make a dialog too tall. Some programs wrap them again."""
    lines = wrapped(text).split("\n")
    return text if len(lines) <= _MOST_LINES else "\n".join([*lines[: _MOST_LINES * 2 // 3], "…"])


def choose_action(title: str, menu: Sequence[Item]) -> Action | None:
    """Offer a menu as lists in a dialog, for a tray that has no menus and for a notification's click.

    Rows that only inform become the dialog's text. It returns `None` if the user cancels.
    """
    path = [Item("", title, children=tuple(menu))]
    while True:
        rows = [row for row in path[-1].children if row.label]
        choices = {_choice_label(row): row for row in rows if row.action or row.children}
        text = "\n".join(row.label for row in rows if not (row.action or row.children))
        answer = ask_choice(path[-1].label, text, [*choices, _BACK] if path[1:] else [*choices])
        if answer is None:
            return None
        if answer == _BACK:
            path.pop()
        elif choices[answer].children:
            path.append(choices[answer])
        else:
            return choices[answer].action


def _choice_label(row: Item) -> str:
    return f"{'✓ ' if row.checked else ''}{row.label}{' ›' if row.children else ''}"


def close_dialogs() -> None:
    """Close every open dialog, as if the user had cancelled it."""
    for child in _showing.copy():
        _showing.discard(child)
        child.kill()


def _show(dialog: Dialog) -> str | None:
    """Show a dialog, and return what it printed, or `None` if it was cancelled."""
    title, text = one_line(dialog.title, _LONGEST_TITLE), plain_lines(_fitting(dialog.text))
    call = command_for(dialog._replace(title=title, text=text))
    child = start_child(call.command, call.env)
    _showing.add(child)
    finished = finish_child(child, call.stdin)
    if child not in _showing:  # `close_dialogs` ended it
        return None
    _showing.discard(child)
    if call.pressed_other(finished):
        return "\n"  # which is how our own scripts report the extra button
    if call.was_cancelled(finished):
        return None
    if finished.code == 0:
        return finished.output.removesuffix("\n")
    cause = one_line(finished.complaint.rpartition("\n")[2], 200) or f"exit code {finished.code}"
    raise TidelampError(f"{os.path.basename(call.command[0])} could not show a dialog: {cause}")


def open_path(path: Path) -> None:
    """Open a file or folder in its usual program, or else in an editor, as .toml and .md often have none."""
    target = os.path.abspath(as_others_see(path))  # so that it cannot be read as an option or a URL
    if not os.path.exists(target):
        raise TidelampError(f"{target} does not exist")
    if sys.platform == "win32":
        with suppress(OSError):
            return os.startfile(target)
        openers = [["notepad"]]
    elif sys.platform == "darwin":
        openers = [["/usr/bin/open"], ["/usr/bin/open", "-t"]]
    else:
        openers = [["xdg-open"], ["gio", "open"]] if has_display() else []
    for command in ([*opener, target] for opener in openers if which(opener[0])):
        child = start_child(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        if not leave_running(child, _OPEN_SECONDS):
            return None
    raise TidelampError(f"no program here opens {target}; open it yourself")


def copy_text(text: str) -> None:
    if not _copy(text.replace("\0", "").encode(errors="replace").decode()):
        raise TidelampError("cannot reach the clipboard; try again, or on Wayland install wl-clipboard")


def _copy(text: str) -> bool:
    """Put `text` on the clipboard, and return whether that worked. Linux tries wl-copy, Klipper, then X."""
    if sys.platform == "win32":
        with suppress(pyperclip.PyperclipException):
            pyperclip.copy(text.replace("\r\n", "\n").replace("\n", "\r\n"))
            return True
        return False
    if sys.platform == "darwin":
        utf8 = {"LC_ALL": "en_US.UTF-8"}  # launchd sets no locale, and pbcopy would then read Mac Roman
        return run_child(["/usr/bin/pbcopy"], text=text, env=utf8, seconds=_COPY_SECONDS).code == 0
    if os.environ.get("WAYLAND_DISPLAY") and which("wl-copy"):
        command = ["wl-copy", "--type", "text/plain;charset=utf-8"]
        # It gets no pipes, because the server that it leaves behind would hold them open.
        if run_child(command, text=text, seconds=_COPY_SECONDS, stdout=DEVNULL, stderr=DEVNULL).code == 0:
            return True
    with suppress(OSError, DbusError), DbusConnection() as bus:
        klipper = Address("org.kde.klipper", "/klipper", "org.kde.klipper.klipper")
        bus.call(klipper, "setClipboardContents", "s", text)
        return True
    return bool(os.environ.get("DISPLAY")) and _copy_on_x(text)


def _copy_on_x(text: str) -> bool:
    """Start a process that stays to hand the text out, as X and GNOME's Xwayland require."""
    child = start_child(python_module(__package__, "clipboard_owner"), stderr=DEVNULL, start_new_session=True)
    assert child.stdin and child.stdout
    try:
        with child.stdout as answer:
            with child.stdin as request:
                request.write(text.encode())
            return bool(select([answer], [], [], _COPY_SECONDS)[0] and answer.readline())
    except BrokenPipeError:
        return False
    finally:
        leave_running(child, 0)
