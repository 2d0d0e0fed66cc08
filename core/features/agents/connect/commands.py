"""The shell commands that `connect` installs.

Each still succeeds in silence once Tidelamp is uninstalled, and each ends in a comment that marks it as ours.
"""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from ....folders import Folders
from ....programs.launcher import console_command
from ....version import VERSION

MARK = "added by tidelamp connect"

_WRITTEN_BY_HAND = re.compile(r"""tidelamp(\.exe)?['"]?\s+hook\b""")
_BEFORE_OWN_STATUS_LINE = " || cat; } | eval "
# Users' settings hold this line, so `entry.main` must keep its name.
_START = "from tidelamp.tray_app.entry import main; main()"


class Commands(NamedTuple):
    program: list[str]
    hook_program: list[str]
    data_folder: str | None
    powershell: bool = False

    @classmethod
    def for_user(cls, folders: Folders, *, powershell: bool = False) -> "Commands":
        program = console_command()
        return cls(program, _without_wrapper(program), str(folders.data), powershell)

    def portable(self) -> "Commands":
        """With no path of this machine, for a file that is shared. They find Tidelamp on PATH."""
        return Commands(["tidelamp"], ["tidelamp"], None, self.powershell)

    def hook_words(self, agent: str) -> list[str]:
        """For an agent that needs no shell."""
        return self._words(*self.hook_program, "hook", "--agent", agent)

    def hook(self, agent: str, translator: str | None = None) -> str:
        """`translator` is a command that the payload goes through first."""
        call = self._quoted(self.hook_words(agent))
        if translator:
            call = f"{translator} | {call}"
        silenced = (
            "try {{ {} *> $null }} catch {{ }}; exit 0" if self.powershell else "{} >/dev/null 2>&1 || true"
        )
        return f"{silenced.format(call)} # tidelamp hook, {MARK}"

    def status_line(self, own: str | None) -> str:
        """The user's `own` command keeps its shell and its input, with or without Tidelamp."""
        call = self._quoted(self._words(*self.program, "statusline"))
        if own is None:
            return f"{call} 2>/dev/null || true # {MARK}"
        return f"{{ {call} -- cat 2>/dev/null{_BEFORE_OWN_STATUS_LINE}{shlex.quote(own)} # {MARK}"

    def _words(self, program: str, *arguments: str) -> list[str]:
        # Git Bash and PowerShell both take forward slashes.
        data = ("--data", self.data_folder) if self.data_folder else ()
        return [Path(program).as_posix(), *arguments, *data]

    def _quoted(self, words: list[str]) -> str:
        return "& " + " ".join(map(_powershell_quote, words)) if self.powershell else shlex.join(words)


def is_ours(command: object) -> bool:
    return isinstance(command, str) and command.rstrip().endswith(MARK)


def runs_tidelamp(command: str) -> bool:
    return is_ours(command) or bool(_WRITTEN_BY_HAND.search(command))


def wrapped_status_line(command: str) -> str | None:
    """The user's own command inside one of ours. Raises `ValueError` if its quoting has been broken."""
    _, wraps, quoted = command.partition(_BEFORE_OWN_STATUS_LINE)
    try:
        return " ".join(shlex.split(quoted, comments=True)) if wraps else None
    except ValueError:
        raise ValueError('the quotes in "statusLine.command" do not match') from None


def _without_wrapper(program: list[str]) -> list[str]:
    """The environment's own Python, where its path will outlast an upgrade.

    The script that pip writes imports `re`, which costs three times as much as the hook's own work.
    """
    script = Path(program[0]).resolve()
    python = script.with_name("python.exe" if sys.platform == "win32" else "python")
    in_environment = (script.parent.parent / "pyvenv.cfg").is_file() and python.is_file()
    lasts = VERSION not in str(python)  # Homebrew and Nix give each version a folder
    return [str(python), "-I", "-c", _START] if len(program) == 1 and in_environment and lasts else program


def _powershell_quote(word: str) -> str:
    # PowerShell ends a string at a typographic quote too.
    return "'" + "".join(each * 2 if each in "'‘’‚‛" else each for each in word) + "'"
