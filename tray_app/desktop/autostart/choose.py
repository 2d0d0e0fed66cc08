"""Moved to `login_item`."""

from ..login_item import login_item as login_item  # SHIM
