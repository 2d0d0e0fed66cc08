"""The workspaces as events, with what happened in them."""

from collections.abc import Iterator

from ...activity.kinds import FOUND, Activity, Kind
from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import decaying_field
from ...engine.feature import Context
from ...formats.times import MINUTE
from ...git.watch import GitWatch
from ...system.stalls import StalledError, unless_stalled
from ..battery.state import on_mains
from .state import WORKSPACES, WorkspaceStatus
from .watcher import WorkspaceWatcher, look_at_workspaces
from .workspace import Workspace

SENSOR = "workspace"
ACTIVITY = decaying_field("workspace_activity", "Workspace activity", 30 * MINUTE)._replace(
    when_missing="nothing to watch; `tidelamp workspace add DIR` names a folder"
)

_SOURCE = "workspace scan"


class WorkspaceSensor:
    def __init__(self, context: Context) -> None:
        """In the tray it scans in the background; in a command, each read takes one quick look."""
        wake = context.wake
        self._context = context
        self._watcher = WorkspaceWatcher(context.folders, lambda: wake([SENSOR])) if context.is_tray else None
        self._git = GitWatch()
        self._committed_at: dict[str, float] = {}

    def read(self, now: Moment) -> Iterator[Event]:
        if self._watcher:
            state = self._watcher.poll(now.wall, on_battery=on_mains(self._context.latest()) is False)
            found = self._watcher.take_changes()
        else:
            state, found = look_at_workspaces(self._context.folders, now.wall), list[Activity]()
        yield Event(WORKSPACES, SENSOR, state, now)
        for status in state.listed:
            if status.available and status.workspace.is_added and not status.workspace.is_default:
                found += self._poll_git(status.workspace, now.wall)
        if found:
            yield Event(FOUND, SENSOR, found, now)
        if state.active:
            yield from self._activity(state.active, now)

    def _poll_git(self, workspace: Workspace, now: float) -> list[Activity]:
        try:
            found = unless_stalled(
                workspace.path, lambda: self._git.poll(workspace.path, workspace.name, now)
            )
        except StalledError:
            return []
        if commits := [each.time for each in found if each.kind is Kind.COMMIT]:
            self._committed_at[workspace.name] = commits[-1]
        return found

    def _activity(self, status: WorkspaceStatus, now: Moment) -> Iterator[Event]:
        if status.workspace.is_default:  # it holds only Tidelamp's own files
            yield absent(ACTIVITY.name, _SOURCE, now)
        elif status.scan:
            times = (status.scan.last_change_at or 0, self._committed_at.get(status.workspace.name, 0))
            yield Event(ACTIVITY.name, _SOURCE, max(ACTIVITY.level_after(now.wall - at) for at in times), now)
