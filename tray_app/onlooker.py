"""The body as a command sees it when no tray runs: fresh readings joined with what is stored."""

from typing import Any, Self

from ..core.activity.spool import has_waiting
from ..core.beliefs.moment import Timekeeper
from ..core.body.lamp import Lamp
from ..core.features.journal.loss_watcher import LossWatcher
from ..core.features.patterns.summary import load_summary
from ..core.folders import Folders
from ..core.sensors.machine import machine_sensors
from .menu.surroundings import Surroundings
from .report import Report, build_report

_PATIENCE_SECONDS = 3  # a command cannot come back later for what is slow


class Onlooker:
    """It decides nothing and saves none of what it sees."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._losses = LossWatcher(folders, remembers=False)
        self._time = Timekeeper()
        self._lamp = Lamp(folders, machine_sensors(), patience_seconds=_PATIENCE_SECONDS)

    def look(self) -> Report:
        snapshot = self._lamp.tick(self._time.now(), rung=has_waiting(self._folders)).snapshot
        workspace = snapshot.workspace
        around = Surroundings(
            patterns=workspace and load_summary(self._folders, workspace.workspace.path),
            losses=self._losses.poll(snapshot.workspaces, snapshot.now),
        )
        return build_report(snapshot, around, running=False)

    def situation(self) -> dict[str, Any]:
        return self._lamp.body.will.situation.to_json()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lamp.close()
