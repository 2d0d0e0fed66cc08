"""Moved to `screen`."""

from .screen import open_path as open_path  # SHIM
