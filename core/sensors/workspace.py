"""The workspaces as events, and what happened in them as activities."""

from collections.abc import Callable, Iterator

from ..activity.kinds import Kind
from ..activity.spool import record
from ..beliefs.event import Event, absent
from ..beliefs.moment import Moment
from ..beliefs.quantities import level_after
from ..features.journal.views import WorkspaceView
from ..features.journal.watcher import WorkspaceWatcher, look_at_workspaces
from ..features.workspaces.scan import Scan
from ..features.workspaces.workspaces import Workspace
from ..folders import Folders
from ..git.watch import GitWatch
from ..stalls import StalledError, unless_stalled
from ..store.settings import Settings

SENSOR = "workspace"
VIEWS = "workspace_views"
_SOURCE = "workspace scan"


class WorkspaceSensor:
    def __init__(self, folders: Folders, on_scanned: Callable[[], None] | None) -> None:
        """With `on_scanned` it scans in the background; without, each read takes one quick look."""
        self.settings = Settings()
        self.on_battery = False
        self._watcher = WorkspaceWatcher(folders, on_scanned) if on_scanned else None
        self._folders = folders
        self._git = GitWatch()
        self._committed_at: dict[str, float] = {}

    def read(self, now: Moment) -> Iterator[Event]:
        if self._watcher:
            views = self._watcher.poll(now.wall, self.settings, self.on_battery)
            for activity in self._watcher.take_changes():
                record(self._folders, activity)
        else:
            views = look_at_workspaces(self._folders, now.wall, self.settings)
        yield Event(VIEWS, SENSOR, views, now)
        for view in views:
            if view.available and not view.workspace.is_default:
                self._poll_git(view, now.wall)
            if view.active:
                yield from self._activity(view, now)

    def latest_scan(self, workspace: Workspace) -> Scan | None:
        return self._watcher.latest_scan(workspace) if self._watcher else None

    def _poll_git(self, view: WorkspaceView, now: float) -> None:
        path, name = view.workspace.path, view.workspace.name
        try:
            activities = unless_stalled(path, lambda: self._git.poll(path, name, now))
        except StalledError:
            return
        for activity in activities:
            record(self._folders, activity)
            if activity.kind is Kind.COMMIT:
                self._committed_at[name] = activity.time

    def _activity(self, view: WorkspaceView, now: Moment) -> Iterator[Event]:
        if view.workspace.is_default:  # it holds only Tidelamp's own files
            yield absent("workspace_activity", _SOURCE, now)
        elif view.reading:
            last = max(view.last_change_at or 0, self._committed_at.get(view.workspace.name, 0))
            yield Event(
                "workspace_activity", _SOURCE, level_after("workspace_activity", now.wall - last), now
            )
