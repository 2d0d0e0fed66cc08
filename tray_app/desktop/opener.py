"""Opening a file or folder in the program that the user has chosen for it."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

from ...core.errors import TidelampError
from ...core.system.children import is_installed, leave_running, start_child
from ...core.system.folders import as_others_see
from ...core.system.session import has_display

_WATCH_SECONDS = 1.0  # an opener that fails does so at once; one that works may stay until its editor closes


def open_path(path: Path) -> None:
    """Blocks for a second or two at most."""
    target = os.path.abspath(as_others_see(path))  # so that it cannot be read as an option or a URL
    if not os.path.exists(target):
        raise TidelampError(f"{target} does not exist")
    if sys.platform == "win32":
        with suppress(OSError):
            return os.startfile(target)
    for opener in _openers():
        if is_installed(opener[0]):
            child = start_child(
                [*opener, target], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
            )
            if not leave_running(child, _WATCH_SECONDS):
                return None
    raise TidelampError(f"no program here opens {target}; open it yourself")


def _openers() -> list[list[str]]:
    """Often nothing claims .toml or .md, so a text editor comes last."""
    if sys.platform == "win32":
        return [["notepad"]]
    if sys.platform == "darwin":
        return [["/usr/bin/open"], ["/usr/bin/open", "-t"]]
    return [["xdg-open"], ["gio", "open"]] if has_display() else []
