"""The pulses of every project together, whether it was added or not."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...store.database import Store
from ...system.folders import Folders
from ...system.stalls import is_true_of, real_path
from ..agents.project_days import project_days
from ..journal.entries import Pulse
from ..journal.journal import JournalReader
from ..journal.pulse_queue import PulseQueue
from ..recap.projects import every_project
from ..workspaces.workspace import JOURNAL, Keeping, workspace_at
from ..workspaces.workspaces import Workspaces


class FiledPulse(NamedTuple):
    workspace: str  # the folder's path
    pulse: Pulse


class Journals:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        workspaces = Workspaces(folders)
        self.workspaces = workspaces.all()
        self.problems = [workspaces.problem] if workspaces.problem else []  # grows as `pulses` is read
        landed = (each.workspace.path for each in PulseQueue(folders).landed(None))
        self._others = {*workspaces.paths(), *landed, *(each.path for each in every_project(workspaces))}

    def recall_removed(self, store: Store) -> None:
        """Also read the folders that only the store names, because earlier releases kept no list of them."""
        paths = [path for (path,) in store.query("SELECT DISTINCT workspace FROM coherence_samples")]
        self._others.update(map(Path, {*paths, *(day.path for day in project_days(store, "") if day.path)}))

    def pulses(self) -> Iterator[FiledPulse]:
        """Journal by journal, and then those that wait to land in one."""
        owners: dict[Path, Path] = {}
        for workspace in self.workspaces:
            if workspace.has_files_in_reach():
                owners[workspace.journal] = workspace.path
            else:
                self.problems.append(f"{workspace.why_unavailable()}, so its pulses are left out")
        seen = {real_path(journal) for journal in owners}
        for journal, owner in self._unlisted():
            if (real := real_path(journal)) not in seen:
                seen.add(real)
                owners[journal] = owner
        for journal, owner in owners.items():
            yield from self._read(journal, str(owner))
        for kept in PulseQueue(self._folders).waiting():
            yield FiledPulse(str(kept.workspace.path), kept.as_pulse())

    def _unlisted(self) -> Iterator[tuple[Path, Path]]:
        """Each journal with its folder: of projects that are not listed, and any other in the data folder."""
        for path in sorted(self._others - {each.path for each in self.workspaces}):
            for workspace in (
                workspace_at(self._folders, path, each) for each in (Keeping.FOLDER, Keeping.PRIVATE)
            ):
                if workspace.is_stalled() and not workspace.private:
                    self.problems.append(f"{workspace.why_unavailable()}, so its pulses are left out")
                elif is_true_of(workspace.journal, os.path.isfile):
                    yield workspace.journal, path
        data, name = self._folders.data, "/".join(JOURNAL)
        for journal in sorted([*data.glob(f"*/{name}"), *data.glob(f"*/*/{name}")]):
            yield journal, journal.parents[len(JOURNAL) - 1]

    def _read(self, journal: Path, owner: str) -> Iterator[FiledPulse]:
        reader = JournalReader(journal)
        try:
            yield from (FiledPulse(owner, pulse) for pulse in reader.pulses())
        except (OSError, TidelampError) as error:
            self.problems.append(f"cannot read a journal, so its pulses are left out: {describe(error)}")
        self.problems += reader.problems()
