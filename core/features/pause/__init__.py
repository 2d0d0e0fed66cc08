"""Asking for quiet: Pause, and quiet hours."""
