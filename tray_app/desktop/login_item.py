"""Starts the tray at login, with a desktop entry, a launchd agent or a Run key."""

import os
import re
import shlex
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import convert
from platformdirs import user_config_path

from ...core.errors import TidelampError
from ...core.system.data_folder import make_private_folder
from ...core.system.files import write_atomically
from ...core.system.launcher import LABEL, can_start, other_copy_in, windowless_command
from ...core.system.session import desktop_names

if sys.platform == "win32":
    import winreg
elif sys.platform == "darwin":
    import objc  # pyright: ignore[reportMissingImports]


def login_item() -> "LoginItem":
    if sys.platform == "win32":
        return RunKey()
    return LaunchAgent() if sys.platform == "darwin" else AutostartEntry()


class LoginItem(ABC):
    """What starts the tray at login. Changing it may raise `TidelampError` or `OSError`; asking never does.

    Nothing is cached, so the answers hold even after the user changes it in the system's own settings.
    """

    _path: Path  # the item's file, except on Windows

    def active_command(self) -> list[str] | None:
        """Return the command that would run at login, or `None` if the item is missing or switched off."""
        command = self.stored_command()
        return None if command is None or self._switched_off() else command

    def is_on(self) -> bool:
        return self.active_command() is not None

    def turn_on(self) -> None:
        self._store(windowless_command())

    def problem(self) -> str | None:
        """Return why it would not start although it is on, if so."""
        command = self.active_command()
        if command is None or (command and can_start(command[0])):
            return None
        cause = f"runs {command[0]}, which can no longer start" if command else "names no command"
        return f"the login item {cause}; run `tidelamp autostart on`"

    def other_copy(self) -> str | None:
        """Return the program that it starts, if that belongs to another installation."""
        return other_copy_in(self.active_command() or [])

    def other_copy_note(self) -> str | None:
        """Return a line that names the other installation and the remedy, if there is one."""
        other = self.other_copy()
        return other and f"it starts another copy of Tidelamp, {other}; `tidelamp autostart on` moves it here"

    def repair(self) -> bool:
        """Point a broken item at this installation. One that works, or that is off, is left alone."""
        if broken := self.problem() is not None:
            self.turn_on()
        return broken

    def advice(self) -> str | None:
        """Return what the user must do by hand on this desktop, if anything."""
        return None

    def turn_off(self) -> None:
        """Delete the item. launchd's is not unloaded as well, which would end the tray that it started."""
        self._path.unlink(missing_ok=True)

    def location(self) -> str:
        """Return where it is stored, for people to read."""
        return str(self._path)

    @abstractmethod
    def stored_command(self) -> list[str] | None:
        """Return its command: `None` if there is no item, and empty if the item is damaged."""

    @abstractmethod
    def _store(self, command: list[str]) -> None:
        """Write the item, and undo the system's own switch."""

    @abstractmethod
    def _switched_off(self) -> bool:
        """Return whether the user turned it off in the system's own settings."""


# Linux

_ENTRY = {
    "Type": "Application",
    "Name": "Tidelamp",
    "Comment": "The battery, your coding agents and a journal of pulses",
    "Icon": "tidelamp",
    "Terminal": "false",
    "StartupNotify": "false",
}
_OFF_WHEN = {"Hidden": "true", "X-GNOME-Autostart-enabled": "false", "X-MATE-Autostart-enabled": "false"}
_ONLY_IN, _NOT_IN = "OnlyShowIn", "NotShowIn"
_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
# A program with `%` or `=` in its path is started through this. GLib looks for the program before it turns
# `%%` back into `%`, and `env` would take a word with `=` for a variable.
_THROUGH_SHELL = ["sh", "-c", 'exec "$0" "$@"']
# These desktops ignore the autostart folder. Each has the file to edit, and the start of the line to add.
_STARTED_BY_HAND = {
    "sway": ("~/.config/sway/config", "exec"),
    "i3": ("~/.config/i3/config", "exec --no-startup-id"),
    "hyprland": ("~/.config/hypr/hyprland.conf", "exec-once ="),
}


class AutostartEntry(LoginItem):
    def __init__(self) -> None:
        self._path = user_config_path() / "autostart/tidelamp.desktop"

    def stored_command(self) -> list[str] | None:
        values = self._read()
        return None if values is None else parse_exec(values.get("Exec", ""))

    def advice(self) -> str | None:
        for name in desktop_names() & _STARTED_BY_HAND.keys():
            config, start = _STARTED_BY_HAND[name]
            line = f"{start} {shlex.join(windowless_command())}"
            return f"{name} ignores the autostart folder; add this line to {config}: {line}"
        return None

    def _store(self, command: list[str]) -> None:
        switches = (*_OFF_WHEN, _ONLY_IN, _NOT_IN, "TryExec")
        kept = {key: value for key, value in (self._read() or {}).items() if key not in switches}
        values = _ENTRY | kept | {"Exec": format_exec(command)}
        lines = "".join(f"{key}={value}\n" for key, value in values.items())
        try:
            content = f"[Desktop Entry]\n{lines}".encode()
        except UnicodeEncodeError as error:
            remedy = "install Tidelamp in another folder"
            raise TidelampError(f"a desktop entry cannot name a path that is not UTF-8; {remedy}") from error
        make_private_folder(self._path.parent)
        write_atomically(self._path, content)

    def _switched_off(self) -> bool:
        values = {key: value.lower() for key, value in (self._read() or {}).items()}
        if any(values.get(key) == off for key, off in _OFF_WHEN.items()):
            return True
        desktops = desktop_names()
        left_out = desktops and _ONLY_IN in values and desktops.isdisjoint(values[_ONLY_IN].split(";"))
        return bool(left_out or desktops.intersection(values.get(_NOT_IN, "").split(";")))

    def _read(self) -> dict[str, str] | None:
        try:
            return parse_entry(self._path.read_text("utf-8-sig"))
        except (OSError, UnicodeDecodeError):  # the specification allows only UTF-8
            return None


def parse_entry(text: str) -> dict[str, str]:
    """Return the values of a desktop entry's main group, still escaped. Bad lines are skipped."""
    group = re.split(r"\n\s*\[", f"\n{text}".partition("\n[Desktop Entry]")[2])[0]
    return dict(re.findall(r"^[ \t]*([^#=\s]+) *= *(.*?) *$", group, re.MULTILINE))


def format_exec(command: list[str]) -> str:
    """Quote a command for a desktop entry's `Exec`, whose rules are not the shell's."""
    if "%" in command[0] or "=" in command[0]:
        command = _THROUGH_SHELL + command
    line = " ".join(map(_quote, command)).replace("%", "%%")
    return line.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t").replace("\r", "\\r")


def parse_exec(value: str) -> list[str]:
    """Split a desktop entry's `Exec` into the command's words."""
    line = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), value)
    # A word is in double quotes, in single quotes or bare. Backslashes escape, except in single quotes.
    words = re.findall(r""""((?:\\.|[^"\\])*)"|'([^']*)'|((?:\\.|[^ \t\n])+)""", line, re.DOTALL)
    command = [
        (single or re.sub(r"\\(.)", r"\1", double or bare)).replace("%%", "%")
        for double, single, bare in words
    ]
    return command[len(_THROUGH_SHELL) :] if command[: len(_THROUGH_SHELL)] == _THROUGH_SHELL else command


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w/.+-]+", word):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'


# macOS

_REQUIRES_APPROVAL = 2  # SMAppServiceStatusRequiresApproval


class LaunchAgent(LoginItem):
    def __init__(self) -> None:
        self._path = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"

    def stored_command(self) -> list[str] | None:
        import plistlib  # only macOS needs it

        try:
            return convert(plistlib.loads(self._path.read_bytes())["ProgramArguments"], list[str])
        except Exception:  # plistlib lets through whatever its parsers raise
            return [] if os.path.exists(self._path) else None

    def _store(self, command: list[str]) -> None:
        import plistlib  # only macOS needs it

        agent = {
            "Label": LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},  # back after a crash, but not after Quit
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",
            "AssociatedBundleIdentifiers": [LABEL],
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, plistlib.dumps(agent), mode=0o644)
        if self._switched_off():
            remedy = "allow it in System Settings > General > Login Items"
            raise TidelampError(f"macOS has it switched off; {remedy}")

    def _switched_off(self) -> bool:
        """Read the Login Items switch, which macOS has had since version 13."""
        if sys.platform == "darwin" and (service := _app_service()) is not None:
            with objc.autorelease_pool():
                url = objc.lookUpClass("NSURL").fileURLWithPath_(str(self._path))
                return service.statusForLegacyURL_(url) == _REQUIRES_APPROVAL
        return False


@cache
def _app_service() -> Any:
    """Return the class SMAppService, or `None` before macOS 13."""
    assert sys.platform == "darwin"
    framework = "/System/Library/Frameworks/ServiceManagement.framework"
    with suppress(ImportError, objc.nosuchclass_error):
        objc.loadBundle("ServiceManagement", {}, bundle_path=framework, scan_classes=False)
        return objc.lookUpClass("SMAppService")


# Windows

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"  # Task Manager's switch
_LONGEST_COMMAND = 260
_SUBSYSTEM_OFFSET, _CONSOLE_PROGRAM = 92, 3  # in a program's PE header

if sys.platform == "win32":

    class RunKey(LoginItem):
        def __init__(self, name: str = "Tidelamp") -> None:
            self._name = name

        def turn_off(self) -> None:
            self._delete(RUN)
            self._delete(APPROVED)

        def advice(self) -> str | None:
            """Warn of a `pythonw.exe` that is a console program, as uv made it before version 0.12.4."""
            with suppress(OSError):
                image = Path(sys.executable).with_name("pythonw.exe").read_bytes()
                # The four bytes at 0x3C say where the PE header begins.
                if image[int.from_bytes(image[0x3C:0x40], "little") + _SUBSYSTEM_OFFSET] == _CONSOLE_PROGRAM:
                    return "a console window will open at login; update uv, and install Tidelamp again"
            return None

        def location(self) -> str:
            return rf"HKCU\{RUN}\{self._name}"

        def stored_command(self) -> list[str] | None:
            if (line := self._read(RUN)) is None:
                return None
            # The program's path may hold spaces even if it has no quotes.
            program, suffix, arguments = str(line).replace('"', "").partition(".exe")
            return [program + suffix, *arguments.split()] if line else []

        def _store(self, command: list[str]) -> None:
            line = " ".join([f'"{command[0]}"', *command[1:]])
            if len(line) > _LONGEST_COMMAND:
                cause = f"Windows starts no command longer than {_LONGEST_COMMAND} characters at login"
                raise TidelampError(f"{cause}; install Tidelamp in a folder with a shorter path")
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN) as key:
                winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)
            self._delete(APPROVED)

        def _switched_off(self) -> bool:
            switch = self._read(APPROVED)
            return isinstance(switch, bytes) and bool(switch) and switch[0] % 2 == 1  # 02 and 06 on, 03 off

        def _read(self, key_path: str) -> object:
            try:
                with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key_path) as key:
                    value, kind = winreg.QueryValueEx(key, self._name)
            except OSError:
                return None
            return winreg.ExpandEnvironmentStrings(value) if kind == winreg.REG_EXPAND_SZ else value

        def _delete(self, key_path: str) -> None:
            with (
                suppress(FileNotFoundError),
                winreg.OpenKey(winreg.HKEY_CURRENT_USER, key_path, access=winreg.KEY_SET_VALUE) as key,
            ):
                winreg.DeleteValue(key, self._name)
