"""This module has moved."""

from .field import Phrase as Phrase  # SHIM
from .field import Signal as Signal  # SHIM
from .field import Truth as Truth  # SHIM
