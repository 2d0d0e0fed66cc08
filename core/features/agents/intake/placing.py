"""Moved."""

from ..project_days import follow_moves as follow_moves  # SHIM
