"""Moved to `evidence`."""

from .evidence import JumpFilter as JumpFilter  # SHIM
from .evidence import T as T  # SHIM
