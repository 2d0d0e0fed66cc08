"""Moved."""

from .targets import record_places as record_places  # SHIM
