"""The shell commands that `connect` installs.

Each still succeeds in silence once Tidelamp is uninstalled, and each ends in a comment that marks it as ours.
"""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from ...core.folders import Folders
from ..desktop.launcher import console_command

MARK = " # added by tidelamp connect"

_BEFORE_OWN_STATUS_LINE = " || cat; } | eval "


class Commands(NamedTuple):
    program: tuple[str, ...]
    data_folder: str
    powershell: bool = False

    @classmethod
    def for_user(cls, folders: Folders, *, powershell: bool = False) -> "Commands":
        program, *arguments = console_command()
        if sys.platform == "win32":
            program = Path(program).as_posix()  # Git Bash and PowerShell both take this form
        return cls((program, *arguments), str(folders.data), powershell)

    def hook(self, agent: str) -> str:
        call = self._call("hook", "--agent", agent)
        if self.powershell:
            return f"try {{ {call} *> $null }} catch {{ }}; exit 0{MARK}"
        return f"{call} >/dev/null 2>&1 || true{MARK}"

    def status_line(self, own: str | None) -> str:
        """The user's `own` command keeps its shell and its input, with or without Tidelamp."""
        call = self._call("statusline")
        if own is None:
            return f"{call} 2>/dev/null || true{MARK}"
        return f"{{ {call} -- cat 2>/dev/null{_BEFORE_OWN_STATUS_LINE}{shlex.quote(own)}{MARK}"

    def _call(self, *arguments: str) -> str:
        words = (*self.program, *arguments, "--data", self.data_folder)
        return "& " + " ".join(map(_powershell_quote, words)) if self.powershell else shlex.join(words)


def is_ours(command: object) -> bool:
    return isinstance(command, str) and command.rstrip().endswith(MARK)


def wrapped_status_line(command: str) -> str | None:
    """The user's own command inside one of ours. Raises `ValueError` if its quoting has been broken."""
    _, wraps, quoted = command.rstrip().removesuffix(MARK).partition(_BEFORE_OWN_STATUS_LINE)
    return " ".join(shlex.split(quoted)) if wraps else None


def _powershell_quote(word: str) -> str:
    # PowerShell ends a string at a typographic quote too.
    return "'" + "".join(each * 2 if each in "'‘’‚‛" else each for each in word) + "'"
