"""Moved."""

from .spool import Spool as SpoolFiles  # noqa: F401  # pyright: ignore  # SHIM
