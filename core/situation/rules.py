"""This module has moved."""

from .field import Rule as Rule  # SHIM
from .field import reflect as reflect  # SHIM
