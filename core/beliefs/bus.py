"""Moved to `event`."""

from .event import Bus as Bus  # SHIM
from .event import Subscription as Subscription  # SHIM
