"""This module has moved."""

from .sources.linux_supply import SUPPLIES as SUPPLIES  # SHIM
from .sources.linux_supply import Supply as Supply  # SHIM
from .sources.linux_supply import list_names as list_names  # SHIM
from .sources.linux_supply import list_supplies as list_supplies  # SHIM
from .sources.linux_supply import read_attribute as read_attribute  # SHIM
