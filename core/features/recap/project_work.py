"""Its names have moved."""

from .gathering import ProjectWork as ProjectWork  # SHIM
