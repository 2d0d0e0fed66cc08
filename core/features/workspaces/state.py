"""What the workspaces feature publishes."""

from typing import NamedTuple

from .scan import Scan
from .workspace import Workspace

WORKSPACES = "workspaces"  # the topic under which its sensor puts a `WorkspacesState` on the bus


class WorkspaceStatus(NamedTuple):
    workspace: Workspace
    active: bool
    available: bool
    scan: Scan | None = None  # `None` while the folder is out of reach, and before the first


class WorkspacesState(NamedTuple):
    listed: tuple[WorkspaceStatus, ...] = ()
    problem: str | None = None  # with the list itself

    @property
    def active(self) -> WorkspaceStatus | None:
        return next((status for status in self.listed if status.active), None)

    def scan_of(self, workspace: Workspace) -> Scan | None:
        return next((status.scan for status in self.listed if status.workspace.path == workspace.path), None)
