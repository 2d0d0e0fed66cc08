"""These names have moved."""

from .reader import read_records as read_records  # pyright: ignore  # SHIM
