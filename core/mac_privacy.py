"""The folders that macOS opens to a program only with the user's leave. A login item must ask anew."""

import os
import sys

_GUARDED = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")
HOW_TO_GRANT = "allow Tidelamp or Python there in System Settings > Privacy & Security > Files & Folders"


def is_guarded(path: object) -> bool:
    if sys.platform != "darwin":
        return False
    folders = ["/Volumes", *(os.path.expanduser(f"~/{name}") for name in _GUARDED)]
    return any(f"{path}/".lower().startswith(f"{folder}/".lower()) for folder in folders)
