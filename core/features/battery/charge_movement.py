"""This module has moved."""

from .sensor import ChargeMovement as ChargeMovement  # SHIM
