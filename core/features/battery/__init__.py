"""Reading the battery, and forecasting it."""
