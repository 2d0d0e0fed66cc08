"""These names have moved."""

from .watcher import JournalState as JournalState  # pyright: ignore  # SHIM
from .watcher import WorkspaceView as WorkspaceView  # pyright: ignore  # SHIM
