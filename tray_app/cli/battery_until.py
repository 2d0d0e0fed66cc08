"""Moved to `awake`."""

from .awake import add_battery_until as add_to  # noqa: F401  # SHIM  # pyright: ignore
