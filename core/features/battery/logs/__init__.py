"""Reads battery logs that other programs recorded."""

from .rows import Progress as Progress  # SHIM
from .rows import import_log as import_log  # SHIM
from .rows import read_log as read_log  # SHIM
