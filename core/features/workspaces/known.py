"""Its names have moved."""

from .moves import Move as Move  # SHIM
