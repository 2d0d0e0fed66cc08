"""Telling Tidelamp that the user has gone to a run."""

import time
from contextlib import suppress

from ...activity import line_names
from ...activity.spool_files import SpoolFiles
from ...folders import Folders
from .runs import Run


def mark_visited(folders: Folders, run: Run) -> None:
    """Clears a finished turn's badge, with or without a tray. It never raises; the caller rings the tray."""
    with suppress(OSError):
        spool = SpoolFiles(str(folders.data))
        spool.append(
            line_names.EVENT, time.time(), run.agent, run.session, "", line_names.VISITED, "", "", ""
        )
