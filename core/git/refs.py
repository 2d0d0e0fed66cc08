"""Moved to `files`."""

from .files import read_branch as read_branch  # SHIM
