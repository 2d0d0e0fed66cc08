"""Moved."""

from .runs import AgentsState as AgentsState  # SHIM
