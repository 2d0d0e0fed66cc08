"""Moved to `login_item`."""
