"""This module has moved."""

from .feature import CycleState as CycleState  # SHIM
