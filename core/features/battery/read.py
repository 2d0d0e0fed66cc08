"""This module has moved."""

from .sources.read import read_battery as read_battery  # SHIM
