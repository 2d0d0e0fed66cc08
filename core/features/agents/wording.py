"""Moved."""

from .runs import place_of as place_of  # SHIM
