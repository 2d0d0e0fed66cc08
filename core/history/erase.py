"""Deleting what Tidelamp has stored. A link is removed, never followed."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..coherence.pulse_queue import PulseQueue
from ..errors import describe
from ..folders import Folders
from .journals import journals_in_data_folder


def own_folders(folders: Folders) -> list[Path]:
    """Those that exist. On macOS and Windows some are the same, or lie inside another."""
    named = dict.fromkeys((folders.data, folders.config, folders.logs))
    return [
        folder for folder in named if folder.exists() and not any(other in folder.parents for other in named)
    ]


def only_copies_of_pulses(folders: Folders) -> list[Path]:
    """The journals in the data folder, and the pulses that wait there to land in one."""
    return journals_in_data_folder(folders) + sorted(PulseQueue(folders).waiting_folder.glob("*"))


def erase(folders: Folders, kept: Collection[Path]) -> list[str]:
    """Delete all but `kept`, and return what could not be deleted."""
    failures: list[str] = []
    for folder in own_folders(folders):
        if folder == folders.config != folders.data and _is_link(folder):
            _remove(folder, kept, failures)  # it leads into the user's own dotfiles
        else:
            _empty(folder, kept, failures)
    return failures


def _empty(folder: Path, kept: Collection[Path], failures: list[str]) -> None:
    for path in list(folder.iterdir()):
        _remove(path, kept, failures)
    with suppress(OSError):  # something in it is kept
        if not _is_link(folder):
            folder.rmdir()


def _remove(path: Path, kept: Collection[Path], failures: list[str]) -> None:
    try:
        if path.is_dir() and not _is_link(path):
            _empty(path, kept, failures)
        elif not any(each.is_relative_to(path) for each in kept):
            path.unlink(missing_ok=True)
    except OSError as error:
        failures.append(describe(error))


def _is_link(path: Path) -> bool:
    """A symbolic link, or a junction on Windows."""
    try:
        os.readlink(path)
    except (OSError, ValueError):
        return False
    return True
