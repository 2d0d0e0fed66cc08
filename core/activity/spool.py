"""How any part of Tidelamp reports an activity without waiting for the store."""

from contextlib import suppress

from ..folders import Folders
from . import line_names
from .kinds import Activity
from .spool_files import SpoolFiles


def record(folders: Folders, activity: Activity) -> None:
    """Queue `activity` for the next drain. It never raises; the caller rings the tray."""
    with suppress(OSError):
        SpoolFiles(str(folders.data)).append(line_names.ACTIVITY, *activity)


def has_waiting(folders: Folders) -> bool:
    return bool(SpoolFiles(str(folders.data)).names())


def dropped_payloads(folders: Folders) -> int:
    """How many were too large, too deep or not JSON, or were pushed out of a full spool."""
    return SpoolFiles(str(folders.data)).dropped()
