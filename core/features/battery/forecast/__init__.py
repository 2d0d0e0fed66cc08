"""Forecasts the time to empty and to full from a series of samples."""
