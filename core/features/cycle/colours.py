"""This module has moved."""

from .chain import TABLE_FILE as TABLE_FILE  # SHIM
from .chain import Swatch as Swatch  # SHIM
from .chain import cycle_hex as cycle_hex  # SHIM
from .chain import icon_hex as icon_hex  # SHIM
