"""Moved to `alerts`."""

from .alerts import CAN_REWORD as CAN_REWORD  # SHIM
from .alerts import Notice as Notice  # SHIM
from .alerts import Rewording as Rewording  # SHIM
from .alerts import StickyNotice as StickyNotice  # SHIM
