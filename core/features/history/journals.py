"""The pulses of every workspace together."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...folders import Folders
from ...stalls import real_path
from ..journal.entries import Pulse
from ..journal.journal import JournalReader
from ..journal.pulse_queue import PulseQueue
from ..journal.views import unavailable_problem
from ..workspaces.workspaces import JOURNAL, Workspaces


class FiledPulse(NamedTuple):
    workspace: str  # the folder's path
    pulse: Pulse


class Journals:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        workspaces = Workspaces(folders)
        self.workspaces = workspaces.all()
        self.problems = [workspaces.problem] if workspaces.problem else []  # grows as `pulses` is read

    def pulses(self) -> Iterator[FiledPulse]:
        """Journal by journal, and then those that wait to land in one."""
        owners: dict[Path, Path] = {}
        for workspace in self.workspaces:
            if workspace.has_files_in_reach():
                owners[workspace.journal] = workspace.path
            else:
                self.problems.append(f"{unavailable_problem(workspace)}, so its pulses are left out")
        listed = {real_path(journal) for journal in owners}
        # Those of the default workspace and of private ones, even ones that are no longer listed.
        data, name = self._folders.data, "/".join(JOURNAL)
        for journal in sorted([*data.glob(f"*/{name}"), *data.glob(f"*/*/{name}")]):
            if real_path(journal) not in listed:
                owners[journal] = journal.parents[len(JOURNAL) - 1]
        for journal, owner in owners.items():
            yield from self._read(journal, str(owner))
        for kept in PulseQueue(self._folders).waiting():
            yield FiledPulse(str(kept.workspace.path), kept.as_pulse())

    def _read(self, journal: Path, owner: str) -> Iterator[FiledPulse]:
        reader = JournalReader(journal)
        try:
            yield from (FiledPulse(owner, pulse) for pulse in reader.pulses())
        except (OSError, TidelampError) as error:
            self.problems.append(f"cannot read a journal, so its pulses are left out: {describe(error)}")
        self.problems += reader.problems()
