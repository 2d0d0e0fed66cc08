"""The list of workspaces and their scans, kept current."""

from collections.abc import Iterable, Iterator
from typing import cast

from ...engine.feature import Feature, Tick
from ...engine.menu import NAME_LENGTH, Action, Item, MenuRow
from ...engine.sampler import Sensor
from ...engine.snapshot import Snapshot
from ...formats.text import one_line
from ..submenus import WORKSPACE
from . import actions
from .sensor import ACTIVITY, SENSOR, WorkspaceSensor
from .state import WORKSPACES, WorkspacesState


def _removable(snapshot: Snapshot) -> Iterator[Item]:
    for workspace, *_ in snapshot.of(WorkspacesState).listed:
        if not workspace.is_default:
            path = str(workspace.path)
            yield Item(path, one_line(workspace.name, NAME_LENGTH), Action("remove_workspace", path))


class WorkspaceList(Feature):
    parts = (ACTIVITY, *actions.PARTS)
    state = WorkspacesState()

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(SENSOR, WorkspaceSensor(self.context).read, follows_files=True)]

    def update(self, tick: Tick) -> None:
        for event in tick.events.get(WORKSPACES, ()):
            self.state = state = cast(WorkspacesState, event.value)
            self.warnings = [state.problem] if state.problem else []

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("add", "Add project…", Action("add_workspace")), under=WORKSPACE)
        if any(not status.workspace.is_default for status in snapshot.of(WorkspacesState).listed):
            yield MenuRow(Item("remove", "Remove (its journal stays)"), _removable, WORKSPACE)


FEATURE = WorkspaceList
