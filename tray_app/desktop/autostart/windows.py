"""A value in the user's Run key."""

import sys
from contextlib import suppress

from ....core.errors import TidelampError
from .base import LoginItem

assert sys.platform == "win32"
import winreg  # noqa: E402

RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"  # Task Manager's switch
_LONGEST_COMMAND = 260


class RunKey(LoginItem):
    def __init__(self, name: str = "Tidelamp") -> None:
        self._name = name

    def turn_off(self) -> None:
        self._delete(RUN)
        self._delete(APPROVED)

    def location(self) -> str:
        return rf"HKCU\{RUN}\{self._name}"

    def stored_command(self) -> list[str] | None:
        line = self._read(RUN)
        if not isinstance(line, str):
            return None if line is None else []
        if not line.startswith('"'):
            program, suffix, arguments = line.partition(".exe")
            return [program + suffix, *arguments.split()] if line else []
        program, _, arguments = line[1:].partition('"')
        return [program, *arguments.split()]

    def _store(self, command: list[str]) -> None:
        line = " ".join([f'"{command[0]}"', *command[1:]])
        if len(line) > _LONGEST_COMMAND:
            raise TidelampError(
                f"Windows starts no command longer than {_LONGEST_COMMAND} characters at login; "
                "install Tidelamp in a folder with a shorter path"
            )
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
