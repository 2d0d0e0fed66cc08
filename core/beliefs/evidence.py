"""Moved to `event`."""

from .event import Evidence as Evidence  # SHIM
from .event import Health as Health  # SHIM
from .event import JumpFilter as JumpFilter  # SHIM
from .event import T as T  # SHIM
from .event import Value as Value  # SHIM
from .event import as_evidence as as_evidence  # SHIM
