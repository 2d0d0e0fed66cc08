"""Moved to `processes`."""

from .processes import TerminalLocation as TerminalLocation  # SHIM
from .processes import start_of as start_of  # SHIM
