"""How any part of Tidelamp reports an activity without waiting for the store."""

from contextlib import suppress

from ..system.folders import Folders
from . import line_names
from .spool_files import SpoolFiles


def record(folders: Folders, entry: tuple[object, ...], kind: str = line_names.ACTIVITY) -> None:
    """Queue an `Activity`, or another `kind` of entry. It never raises; the caller rings the tray."""
    with suppress(OSError):
        SpoolFiles(str(folders.data)).append(kind, *entry)


def has_waiting(folders: Folders) -> bool:
    return bool(SpoolFiles(str(folders.data)).names())


def dropped_payloads(folders: Folders) -> int:
    """How many were too large, too deep or not JSON, or were pushed out of a full spool."""
    return SpoolFiles(str(folders.data)).dropped()
