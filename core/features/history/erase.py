"""Deletes what Tidelamp has stored: its own files by name, and then its folders if they are empty."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import describe
from ...system.folders import Folders
from ...system.own_files import FolderEntry, entries, is_link, own_names, snap_copies
from ..journal.pulse_queue import WAITING
from ..journal.recovery import loss_problem
from ..reminders.schedules import SUFFIX, is_reminder
from ..workspaces.registry import Workspaces
from ..workspaces.workspace import JOURNAL, queue_folder


def own_folders(folders: Folders) -> list[Path]:
    """Return Tidelamp's folders that exist, without any that lies inside another as on macOS and Windows."""
    named = dict.fromkeys((folders.data, folders.config, folders.logs))
    return [folder for folder in named if folder.exists() and set(named).isdisjoint(folder.parents)]


def only_copies_of_pulses(folders: Folders) -> list[Path]:
    """Return the journals in the data folder, the pulses that wait for one, and copies that one may lack.

    A journal that is out of reach may be gone for good, so its copies count too.
    """
    waiting, now = queue_folder(folders) / WAITING, time.time()
    lost = [
        each.copies_file
        for each in Workspaces(folders).all()
        if not each.is_available() or loss_problem(each, now)
    ]
    files = (path for path, kind in _contents(folders) if kind == "file")
    return [f for f in files if f.name == JOURNAL[-1] or f.parent == waiting or f in lost]


def erase(folders: Folders, kept: Collection[Path]) -> list[str]:
    """Delete Tidelamp's own files but `kept`, and return what could not be deleted."""
    failures: list[str] = []
    spared = {_place(path) for path in kept}
    for path, kind in _to_erase(folders):
        try:
            if kind == "file" and _place(path) not in spared:
                path.unlink(missing_ok=True)
            elif kind == "folder":
                _remove_if_empty(path)
        except OSError as error:
            failures.append(describe(error))
    for folder in (folders.config / "schedules", *own_names(folders)):
        _remove_if_empty(folder)
    return failures


def behind_links(folders: Folders) -> list[Path]:
    """Return the targets of the links that `erase` removes. The targets themselves are left."""
    links = (path for path, kind in _to_erase(folders) if kind == "file" and is_link(path))
    return [Path(os.path.realpath(link)) for link in links]


def foreign_paths(folders: Folders) -> list[Path]:
    """Return what lies in Tidelamp's folders but was not made by it, without the contents of such folders."""
    named = own_names(folders)
    found = [path for path, kind in _contents(folders) if kind == "other" or is_link(path)]
    return [*filter(is_link, named), *found]


def _to_erase(folders: Folders) -> list[FolderEntry]:
    """Return the entries that `erase` goes through.

    If the settings' or the reminders' folder is a link, it leads to the user's own dotfiles. Then the link is
    listed as a file, and what lies behind it is left out.
    """
    is_linked = folders.config != folders.data and is_link(folders.config)
    links = [folders.config] if is_linked else [*filter(is_link, [folders.config / "schedules"])]
    inside = (each for each in _contents(folders) if not any(map(each.path.is_relative_to, links)))
    return [*(FolderEntry(path, "file") for path in (*links, *snap_copies())), *inside]


def _contents(folders: Folders) -> Iterator[FolderEntry]:
    """Yield what Tidelamp's folders hold. A TOML file among the reminders is Tidelamp's only if it is one."""
    named = own_names(folders)
    found = [entry for folder, names in named.items() for entry in entries(folder, names)]
    own = {_place(path) for path, kind in found if kind != "other"}  # two folders may be linked to one
    for path, kind in found:
        if kind == "other" and (path in named or _place(path) in own):
            continue
        is_foreign = path.parent.name == "schedules" and path.suffix == SUFFIX and not is_reminder(path)
        yield FolderEntry(path, "other" if is_foreign and not path.name.startswith(".") else kind)


def _place(path: Path) -> Path:
    """Return the path with the links among its folders resolved, but not its last part."""
    return Path(os.path.realpath(path.parent), path.name)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        if not is_link(folder):
            folder.rmdir()
