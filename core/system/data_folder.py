"""Finds and creates the data folder with the standard library alone.

The hook and the prompt line must start quickly, so they cannot import `folders`, which uses platformdirs.
"""

import os
import sys
from pathlib import Path

APP_NAME = "tidelamp"


def data_folder() -> Path:
    """Return the folder that `Folders.for_user().data` names. A test compares the two."""
    if sys.platform == "win32":
        from platformdirs import user_data_path

        return user_data_path(APP_NAME, appauthor=False)
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support" / APP_NAME
    named = os.environ.get("XDG_DATA_HOME", "")
    return Path(named if os.path.isabs(named) else Path.home() / ".local/share", APP_NAME)


def make_private_folder(folder: Path) -> Path:
    """Create `folder`, and any missing parent, for this user alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
