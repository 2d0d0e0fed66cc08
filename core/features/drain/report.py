"""Moved to `shares`."""

from .shares import owners_in as owners_in  # SHIM
