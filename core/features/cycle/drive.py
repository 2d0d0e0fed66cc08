"""This module has moved."""

from .cycle import BATTERY as BATTERY  # SHIM
from .cycle import POINTS_PER_CYCLE as POINTS_PER_CYCLE  # SHIM
from .cycle import TIMER as TIMER  # SHIM
from .cycle import Drive as Drive  # SHIM
from .cycle import advance as advance  # SHIM
