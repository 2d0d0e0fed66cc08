"""On macOS, makes the terminal and the login tray share one folder, whatever either stored before."""

import os
import sys
from pathlib import Path

from ...core.errors import TidelampError, describe
from ...core.system.folders import Folders, being_moved, earlier_mac_folders, is_apart


def left_apart() -> list[Path]:
    """The earlier folders that are not yet part of the one in Library."""
    if sys.platform != "darwin":
        return []
    library = Folders.in_library().data
    return [
        each
        for each in earlier_mac_folders()
        if is_apart(each, library) or os.path.lexists(being_moved(each))
    ]


def bring_together() -> str | None:
    """The cause, if it fails. That stops no command, and `doctor` tells it."""
    if not (earlier := left_apart()):
        return None
    from ...core.features.catalogue import all_parts
    from ...core.features.history.moving.folders import move_into

    try:
        for message in move_into(Folders.in_library(), earlier, all_parts()):
            print(f"{message}.", file=sys.stderr)
    except (TidelampError, OSError) as error:
        return describe(error)
    return None
