"""Reads the battery, forecasts how long it lasts, keeps its history and warns about it."""

from .sources import linux as linux  # SHIM
from .sources import macos as macos  # SHIM
