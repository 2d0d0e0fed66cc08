"""Moved to `feature`."""

from .feature import Click as Click  # SHIM
from .feature import Desktop as Desktop  # SHIM
from .feature import Handler as Handler  # SHIM
