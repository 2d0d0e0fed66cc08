"""This module has moved."""

from .awareness import ERGODIC as ERGODIC  # SHIM
from .awareness import INTERRUPTED_TRIAD as INTERRUPTED_TRIAD  # SHIM
from .awareness import MINUS as MINUS  # SHIM
from .awareness import NORMAL_TRIAD as NORMAL_TRIAD  # SHIM
from .awareness import ORDINARY_ENTROPY_BITS as ORDINARY_ENTROPY_BITS  # SHIM
from .awareness import PLUS as PLUS  # SHIM
from .awareness import RECOVERY_TRIAD as RECOVERY_TRIAD  # SHIM
from .awareness import TRIT_NAMES as TRIT_NAMES  # SHIM
from .awareness import entropy_trit as entropy_trit  # SHIM
from .awareness import injection as injection  # SHIM
from .awareness import reconfiguration_trit as reconfiguration_trit  # SHIM
from .awareness import shannon_entropy as shannon_entropy  # SHIM
