"""Its names have moved."""

from .registry import Workspaces as Workspaces  # SHIM
from .workspace import JOURNAL as JOURNAL  # SHIM
from .workspace import Workspace as Workspace  # SHIM
from .workspace import workspace_at as workspace_at  # SHIM
