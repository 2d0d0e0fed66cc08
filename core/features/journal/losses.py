"""These names have moved."""

from .copies import loss_problem as loss_problem  # pyright: ignore  # SHIM
