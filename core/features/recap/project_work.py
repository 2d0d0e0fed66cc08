"""What was done in one project. One that cannot be read costs only its own lines."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from ...errors import TidelampError, describe
from ...formats.times import CLOCK_SKEW
from ...git.files import git_folder_of, main_path
from ...git.work import Checkout, OwnCommit, Uncommitted
from ...system.folders import Folders
from ...system.stalls import mount_responds
from ..journal.entries import Pulse
from ..journal.listing import find_pulses
from ..journal.pulse_words import NEAR_SECONDS
from ..workspaces.workspace import OWN_FILES, Workspace


class ProjectWork:
    """A project, or another folder in which agents worked."""

    def __init__(self, name: str, path: Path | None, workspace: Workspace | None = None) -> None:
        self.name, self.path, self.workspace = name, path, workspace
        self.pulses: list[Pulse] = []
        self.commits: list[OwnCommit] = []
        self.commits_read: list[OwnCommit] = []  # also earlier ones, which may be the nearest before a pulse
        self.changes: Uncommitted | None = None
        self.agent_seconds = 0
        self.problems: list[str] = []
        self.checkout: Checkout | None = None
        self.repository: Path | None = None  # the main work tree
        with suppress(TidelampError, OSError):
            if path and mount_responds(path) and os.path.isdir(path):
                self.checkout = Checkout.at(path)
            if self.checkout:
                top = str(self.checkout.top)
                self.repository = Path(main_path(top, git_folder_of(top)))

    def read(self, folders: Folders, since: float, now: float) -> None:
        def is_wanted(pulse: Pulse) -> bool:
            return since <= pulse.time <= now + CLOCK_SKEW

        try:
            if self.workspace:
                pulses, problems = find_pulses(folders, self.workspace, now, is_wanted)
                self.pulses = list(pulses)
                self.problems += problems
        except (TidelampError, OSError) as error:
            self.problems.append(f"the pulses of {self.name} are left out: {describe(error)}")
        try:
            if self.checkout:
                self.commits = self.commits_read = self.checkout.own_commits(since - NEAR_SECONDS)
                if self.checkout.top != self.repository:  # work trees share their branches
                    made_here = set(self.checkout.commits_made_here())
                    self.commits = [each for each in self.commits if each in made_here]
                self.changes = self.changes or self.checkout.changes(OWN_FILES)
        except (TidelampError, OSError) as error:
            self.problems.append(f"git's part of {self.name} is left out: {describe(error)}")
            self.checkout = None

    def keep_between(self, since: float, now: float) -> None:
        self.pulses = [pulse for pulse in self.pulses if pulse.time >= since]
        self.commits = [commit for commit in self.commits if since <= commit.time <= now + CLOCK_SKEW]

    def has_work(self, since: float) -> bool:
        files = (
            (self.checkout.top / name for name in self.changes.files)
            if self.checkout and self.changes
            else ()
        )
        return bool(self.pulses or self.commits or self.agent_seconds) or any(
            _written_at(f) >= since for f in files
        )


def read_together(projects: Sequence[ProjectWork], folders: Folders, since: float, now: float) -> None:
    with ThreadPoolExecutor(16) as pool:
        for reading in [pool.submit(project.read, folders, since, now) for project in projects]:
            reading.result()


def _written_at(file: Path) -> float:
    try:
        return file.lstat().st_mtime
    except OSError:
        return 0
