"""Moved to `view`."""

from .view import LAMP as LAMP  # SHIM
from .view import MARKS as MARKS  # SHIM
from .view import NUMBER as NUMBER  # SHIM
from .view import STYLES as STYLES  # SHIM
from .view import IconState as IconState  # SHIM
