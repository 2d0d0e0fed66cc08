"""Its names have moved."""

from .watcher import WORKSPACES as WORKSPACES  # SHIM
from .watcher import WorkspacesState as WorkspacesState  # SHIM
from .watcher import WorkspaceStatus as WorkspaceStatus  # SHIM
