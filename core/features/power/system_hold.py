"""Moved to `holds`."""

from .holds import this_system as this_system  # SHIM
