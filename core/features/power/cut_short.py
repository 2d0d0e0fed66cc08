"""Moved to `holds`."""

from .holds import with_unrecorded_ends as with_unrecorded_ends  # SHIM
