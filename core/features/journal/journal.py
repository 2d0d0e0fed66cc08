"""These names have moved."""

from .reader import read_pulses as read_pulses  # pyright: ignore  # SHIM
