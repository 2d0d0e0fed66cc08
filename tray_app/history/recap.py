"""These names have moved."""

from .gather import current_recap as current_recap  # pyright: ignore  # SHIM
