"""Moved to `feature`."""

from .feature import LONGEST_SECONDS as LONGEST_SECONDS  # SHIM
from .feature import PAUSE_KEY as PAUSE_KEY  # SHIM
from .feature import Pause as Pause  # SHIM
from .feature import save_pause as save_pause  # SHIM
