"""What a notification says. The backends import this, so it loads nothing else of the engine."""

import sys
from typing import NamedTuple

from .menu import Action

CAN_REWORD = sys.platform == "linux"  # macOS and Windows would show it as news


class Notice(NamedTuple):
    title: str
    body: str
    action: Action | None = None  # the next step, which a click takes where the desktop allows
    action_label: str = ""


class StickyNotice(Notice):
    """It stays on screen until it is dismissed, where the desktop allows."""


class Rewording(Notice):
    """It replaces the alert's last notification if that still shows, and never brings one back."""
