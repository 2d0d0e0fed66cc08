"""Moved to `view`."""

from .view import Json as Json  # SHIM
from .view import Report as Report  # SHIM
