"""Tray backends. Each only renders a `View` and reports clicks."""
