"""Keeps a file that the user asked for from landing on a journal, or on a file of Tidelamp's own."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...folders import Folders
from ...own_files import entries, is_own_name, own_names
from ...released_text import decode
from ..catalogue import current_settings
from ..reminders.schedules import ScheduleFolder, is_reminder
from ..workspaces.workspace import LAST_SAMPLE
from ..workspaces.workspaces import JOURNAL, Workspaces

_PULSE_WITHIN_BYTES = 65536


def check_destination(path: Path) -> None:
    """Raises `InputError` if `path` is such a file, under whatever name."""
    folders = Folders.for_user()
    real = Path(os.path.realpath(path))
    endings = {tuple(part.lower() for part in each.parts[-2:]) for each in (path.absolute(), real)}
    if JOURNAL in endings or _is_linked_journal(real):
        raise InputError(f"{path} is a journal, which is never replaced; name another file")
    if real == Path(os.path.realpath(folders.data), "history.html"):
        return  # made anew each time
    if LAST_SAMPLE in endings or is_own_name(folders, path) or _is_in_use(folders, real):
        raise InputError(f"{path} is one of Tidelamp's own files, which is never replaced; name another file")


def _is_linked_journal(path: Path) -> bool:
    """A hard link does not tell its other names, so that of an unlisted journal is known by its pulses."""
    if not os.path.isfile(path) or path.stat().st_nlink == 1:
        return False
    with path.open("rb") as file:
        return bool(re.search(r"(?m)^## \d{4}-\d\d-\d\d", decode(file.read(_PULSE_WITHIN_BYTES))))


def _is_in_use(folders: Folders, path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    for own in _files_in_use(folders):
        with suppress(OSError):
            if path.samefile(own):
                return True
    return False


def _files_in_use(folders: Folders) -> Iterator[Path]:
    for folder, names in own_names(folders).items():
        yield from (path for path, kind in entries(folder, names) if kind == "file")
    reminders = ScheduleFolder(folders, current_settings(folders).settings)
    with suppress(OSError):
        yield from filter(is_reminder, map(reminders.file, reminders.names()))
    for workspace in Workspaces(folders).all():
        if workspace.has_files_in_reach():
            yield from (workspace.journal, workspace.last_sample)
