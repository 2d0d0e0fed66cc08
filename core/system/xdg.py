"""The base folders of the XDG specification. The hook and the prompt import this, so it keeps to `os`."""

import os

_USUAL = {"CONFIG": "~/.config", "DATA": "~/.local/share", "STATE": "~/.local/state"}


def xdg_home(kind: str) -> str:
    """A variable that is empty or relative is ignored, as the specification asks."""
    named = os.environ.get(f"XDG_{kind}_HOME", "")
    return named if os.path.isabs(named) else os.path.expanduser(_USUAL[kind])
