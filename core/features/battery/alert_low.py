"""This module has moved."""

from .alerts import CRITICAL as CRITICAL  # SHIM
from .alerts import CRITICAL_MINUTES as CRITICAL_MINUTES  # SHIM
from .alerts import CRITICAL_PERCENT as CRITICAL_PERCENT  # SHIM
from .alerts import LOW as LOW  # SHIM
from .alerts import LOW_PERCENT as LOW_PERCENT  # SHIM
from .alerts import is_critical as is_critical  # SHIM
