"""Moved to `feature`."""

from .feature import Check as Check  # SHIM
from .feature import Verdict as Verdict  # SHIM
from .feature import ok_unless as ok_unless  # SHIM
