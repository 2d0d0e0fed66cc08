"""What `connect` keeps on this machine alone: the script that hooks run, and a record of each place hooked.

They lie outside the data folder, so `erase` leaves them and `uninstall` works after it.
"""

import json
import os
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ....formats.json_input import parse_json
from ....system.files import PRIVATE, write_atomically
from ....system.folders import Folders, make_private_folder
from ....system.launcher import console_command
from ....version import VERSION
from ..catalogue import TARGETS
from .commands import HOOK_WORDS, LOCAL_FOLDER, SCRIPT
from .user_files import read_file

_START = "from tidelamp.tray_app.entry import main; raise SystemExit(main())"
_IGNORE_FILE = f"{LOCAL_FOLDER}/.gitignore"  # for a home folder that is a repository


class HookPlace(NamedTuple):
    """An agent's settings file, or a folder of git hooks."""

    target: str
    path: Path


def local_folder() -> Path:
    return Path.home() / LOCAL_FOLDER


def install_script(folders: Folders) -> None:
    """Make every hook of this user run this installation."""
    for name, content in _script_files(folders).items():
        _write(Path.home() / name, content, 0o700 if name == SCRIPT else PRIVATE)


def has_script() -> bool:
    return os.path.exists(Path.home() / SCRIPT)


def script_is_current(folders: Folders) -> bool:
    with suppress(OSError):
        files = _script_files(folders).items()
        return all((Path.home() / name).read_bytes() == content for name, content in files)
    return False


def script_obstacle() -> str | None:
    script = Path.home() / SCRIPT
    return None if os.access(script, os.X_OK) else f"the hooks cannot run {script}; make it executable"


def remove_script() -> None:
    """Delete the script, so that any hook that is left anywhere does nothing."""
    for name in (SCRIPT, HOOK_WORDS):
        (Path.home() / name).unlink(missing_ok=True)
    _tidy()


def remember(place: HookPlace, empty_parts: Iterable[str] = ()) -> None:
    """Record a place. `empty_parts` names what was there but empty, which removing the hooks must leave."""
    record = {"target": place.target, "path": str(place.path), "empty": list(empty_parts)}
    _write(Path.home() / _IGNORE_FILE, b"*\n")
    _write(_record_file(place), json.dumps(record).encode())


def forget(place: HookPlace) -> None:
    _record_file(place).unlink(missing_ok=True)
    _tidy()


def remembered() -> dict[HookPlace, list[str]]:
    """Return each recorded place with its empty parts. A damaged record is passed over."""
    places: dict[HookPlace, list[str]] = {}
    for file in sorted(local_folder().glob("*.json")):
        with suppress(ValueError, LookupError, TypeError):
            record = parse_json(read_file(file) or b"")
            if record["target"] in TARGETS:
                places[HookPlace(record["target"], Path(record["path"]))] = list(record["empty"])
    return places


def _record_file(place: HookPlace) -> Path:
    return local_folder() / f"{place.target}-{sha256(os.fsencode(place.path)).hexdigest()[:16]}.json"


def _script_files(folders: Folders) -> dict[str, bytes]:
    program, *options = _quickest_command()
    start, data = [Path(program).as_posix(), *options], ["--data", str(folders.data)]
    script = f'#!/bin/sh\ncommand=$1; shift\nexec {shlex.join(start)} "$command" {shlex.join(data)} "$@"\n'
    return {SCRIPT: os.fsencode(script), HOOK_WORDS: os.fsencode("\n".join([*start, "hook", *data]))}


def _quickest_command() -> list[str]:
    """Return the environment's own Python where its path will outlast an upgrade, else the usual program.

    The script that pip writes imports `re`, which costs three times as much as the hook's own work.
    """
    program = console_command()
    script = Path(program[0]).resolve()
    python = script.with_name("python.exe" if sys.platform == "win32" else "python")
    in_environment = (script.parent.parent / "pyvenv.cfg").is_file() and python.is_file()
    lasts = VERSION not in str(python)  # Homebrew and Nix give each version a folder
    return [str(python), "-I", "-c", _START] if len(program) == 1 and in_environment and lasts else program


def _write(path: Path, content: bytes, mode: int = PRIVATE) -> None:
    make_private_folder(path.parent)
    write_atomically(path, content, mode=mode)


def _tidy() -> None:
    """Remove the folder once it holds neither the script nor a record."""
    with suppress(OSError):
        if os.listdir(local_folder()) == [".gitignore"]:
            (Path.home() / _IGNORE_FILE).unlink()
        local_folder().rmdir()
        local_folder().parent.rmdir()
