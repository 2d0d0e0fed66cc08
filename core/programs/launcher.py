"""The command that starts this installation, spelled so that it still works after an upgrade."""

import os
import sys
from pathlib import Path

from ..errors import TidelampError
from ..times import HOUR
from .children import is_installed, run_child

_CONSOLE, _WINDOWLESS = "tidelamp", "tidelampw"
# Where pipx, uv, Homebrew and system packages put links that outlast a version's own folder.
_LINK_FOLDERS = ("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin")


def console_command() -> list[str]:
    """For hooks and terminals. The program's path is absolute."""
    return _command(_CONSOLE, sys.executable)


def windowless_command() -> list[str]:
    """For the tray. Only on Windows is it another program."""
    if sys.platform != "win32":
        return console_command()
    pythonw = Path(sys.executable).with_name("pythonw.exe")
    return _command(_WINDOWLESS, str(pythonw) if pythonw.is_file() else sys.executable)


def run_own_command(*arguments: str) -> str:
    """Its output. In a child process, so that what it imports never stays in the tray."""
    finished = run_child([*console_command(), *arguments], seconds=HOUR, env={"PYTHONIOENCODING": "utf-8"})
    if finished.code:
        raise TidelampError(finished.complaint.rpartition("\n")[2] or f"`tidelamp {arguments[0]}` failed")
    return finished.output


def can_start(program: str) -> bool:
    """Whether `program` is there, and so is the interpreter that its first line names."""
    if not os.path.isabs(program):
        return is_installed(program)
    try:
        with open(program, "rb") as file:
            first_line = file.readline(4096)
    except (OSError, ValueError):
        return False
    interpreter = first_line[2:].split()[:1] if first_line.startswith(b"#!") else []
    return os.access(program, os.X_OK) and all(map(os.path.exists, interpreter))


def _command(name: str, python: str) -> list[str]:
    file_name = f"{name}.exe" if sys.platform == "win32" else name
    if getattr(sys, "frozen", False):
        twin = Path(sys.executable).with_name(file_name)
        return [str(twin) if twin.is_file() else sys.executable]
    for folder in _script_folders():
        if (folder / file_name).is_file():
            return [str(_lasting_link(folder / file_name))]
    return [python, "-P", "-m", "tidelamp.tray_app"]  # -P: never import from the current folder


def _script_folders() -> list[Path]:
    import sysconfig

    started_as = Path(os.path.abspath(sys.argv[0]))
    is_ours = started_as.stem in (_CONSOLE, _WINDOWLESS, "field-strength")
    return [*([started_as.parent] if is_ours else []), Path(sysconfig.get_path("scripts"))]


def _lasting_link(script: Path) -> Path:
    links = (Path(folder).expanduser() / script.name for folder in _LINK_FOLDERS)
    return next((link for link in links if os.path.exists(link) and link.samefile(script)), script)
