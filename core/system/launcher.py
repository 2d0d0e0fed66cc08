"""The command that starts this installation, spelled so that it still works after an upgrade."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ..errors import TidelampError
from ..formats.times import HOUR
from .children import find_program, is_installed, run_child

_CONSOLE, _WINDOWLESS = "tidelamp", "tidelampw"
_MODULE = "tidelamp.tray_app"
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


def other_copy_in(command: list[str]) -> str | None:
    """The program of another installation, if that is what `command` starts. A wrapper is looked through."""
    if command[-2:] == ["-m", _MODULE]:
        python = command[0]  # every environment's Python is a link to the same one, so its folder decides
        return None if _real_folder(python) == _real_folder(sys.executable) else python
    for word in command:
        if os.path.basename(word).removesuffix(".exe") not in (_CONSOLE, _WINDOWLESS):
            continue
        program = word if os.path.isabs(word) else find_program(word)
        if not (program and os.path.isfile(program)):
            continue
        folder = _real_folder(os.path.realpath(program))
        is_ours = folder == _real_folder(sys.executable) or any(
            folder == _real_folder(os.path.realpath(each / os.path.basename(program)))
            for each in _script_folders()
        )
        return None if is_ours else program
    return None


def _real_folder(file: str) -> str:
    return os.path.normcase(os.path.realpath(os.path.dirname(file)))


def _command(name: str, python: str) -> list[str]:
    file_name = f"{name}.exe" if sys.platform == "win32" else name
    if getattr(sys, "frozen", False):
        twin = Path(sys.executable).with_name(file_name)
        return [str(twin) if twin.is_file() else sys.executable]
    for folder in _script_folders():
        if (folder / file_name).is_file():
            return [str(_lasting_link(folder / file_name))]
    return [python, "-P", "-m", _MODULE]  # -P: never import from the current folder


def _script_folders() -> Iterator[Path]:
    started_as = Path(os.path.abspath(sys.argv[0]))
    if started_as.stem in (_CONSOLE, _WINDOWLESS, "field-strength"):
        yield started_as.parent
    import sysconfig

    yield Path(sysconfig.get_path("scripts"))


def _lasting_link(script: Path) -> Path:
    links = (Path(folder).expanduser() / script.name for folder in _LINK_FOLDERS)
    return next((link for link in links if os.path.exists(link) and link.samefile(script)), script)
