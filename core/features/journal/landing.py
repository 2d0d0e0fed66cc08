"""These names have moved."""

from .pulses import flush_queue as land_waiting_pulses  # noqa: F401  # pyright: ignore  # SHIM
