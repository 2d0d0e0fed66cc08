"""Its names have moved."""

from .scan import load_scan as load_scan  # SHIM
from .scan import quick_scan as quick_scan  # SHIM
from .scan import save_scan as save_scan  # SHIM
