"""Its names have moved."""

from ..workspaces.registry import every_project as every_project  # SHIM
from .gathering import Projects as Projects  # SHIM
