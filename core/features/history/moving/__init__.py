"""Bringing what was stored in the `XDG_*` folders on macOS into the one folder in Library."""
