"""This module has moved."""

from .feature import AWAY as AWAY  # SHIM
from .feature import IDLE as IDLE  # SHIM
from .feature import PRESSURE_MARKS as PRESSURE_MARKS  # SHIM
from .feature import STRAINING as STRAINING  # SHIM
from .feature import WAITING as WAITING  # SHIM
from .feature import WORKING as WORKING  # SHIM
from .feature import Felt as Felt  # SHIM
from .feature import Pressure as Pressure  # SHIM
from .feature import posture_of as posture_of  # SHIM
from .feature import tightest_resource as tightest_resource  # SHIM
