"""Forecasts the time to empty and to full from a series of samples."""

from .forecaster import Forecast as Forecast  # SHIM
from .forecaster import Forecaster as Forecaster  # SHIM
