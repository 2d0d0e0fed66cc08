"""A notification's new text, as opposed to a new notification."""

import sys

from .alerts import Notice

CAN_REWORD = sys.platform == "linux"  # macOS and Windows would show it as news


class Rewording(Notice):
    """It replaces the alert's last notification if that still shows, and never brings one back."""
