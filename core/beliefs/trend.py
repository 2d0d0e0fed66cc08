"""Moved to `quantity`."""

from .quantity import FALLING as FALLING  # SHIM
from .quantity import RISING as RISING  # SHIM
from .quantity import STEADY as STEADY  # SHIM
from .quantity import Course as Course  # SHIM
from .quantity import Pace as Pace  # SHIM
from .quantity import extend as extend  # SHIM
