"""Moved to `event`."""

from .event import JumpFilter as JumpFilter  # SHIM
