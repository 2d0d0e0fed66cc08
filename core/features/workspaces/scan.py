"""One pass over a workspace's files, boiled down to what lets its energy age until the next pass."""

import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ...errors import HOW_TO_GRANT, is_guarded
from ...formats.text import count_of
from ...formats.times import CLOCK_SKEW, DAY, MINUTE
from ...system.folders import Folders
from .walk import Batch, Walk
from .workspace import Workspace

MAX_FILES = 2_000_000


class Scan(NamedTuple):
    scanned_at: float
    file_count: int = 0
    recent: tuple[tuple[int, int], ...] = ()  # the last day's (minute since the epoch, files modified in it)
    last_change_at: float | None = None
    unreadable_folders: int = 0
    over_limit: bool = False
    hurried: bool = False  # its time was up before the files were
    seconds: float = 0

    @property
    def partial(self) -> bool:
        return self.over_limit or self.hurried

    def energy_at(self, now: float) -> float:
        oldest_minute = (now - DAY) // MINUTE
        return sum(files for minute, files in self.recent if minute >= oldest_minute) / (self.file_count or 1)

    def problems(self, workspace: Workspace) -> tuple[str, ...]:
        found: list[str] = []
        if self.over_limit:
            found.append(
                f"partial reading: {workspace.name} has over {MAX_FILES:,} files; ignore some in .gitignore"
            )
        elif self.hurried:
            found.append(
                f"partial reading: only {count_of(self.file_count, 'file')} of {workspace.name} seen so far"
            )
        if self.unreadable_folders and not self.file_count and is_guarded(workspace.path):
            found.append(f"macOS guards {workspace.name}; {HOW_TO_GRANT}")
        elif self.unreadable_folders:
            found.append(
                f"{count_of(self.unreadable_folders, 'folder')} in {workspace.name} could not be read"
            )
        return tuple(found)


def scan_workspace(
    folders: Folders,
    workspace: Workspace,
    now: float,
    *,
    max_seconds: float = float("inf"),
    on_batch: Callable[[Batch], object] | None = None,
) -> Scan:
    started = time.monotonic()
    walk = Walk(workspace.path, left_out=folders, deadline=started + max_seconds)
    file_count, newest, hurried = 0, 0.0, False
    day_start, by_minute = now - DAY, Counter[float]()
    for batch in walk:
        if on_batch:
            on_batch(batch)
        elapsed = time.monotonic() - started
        # A date in the future, as archives and wrong clocks leave, would stay new for ever.
        latest = now + elapsed + CLOCK_SKEW
        past = [mtime for mtime in batch.mtimes if mtime <= latest]
        by_minute.update([mtime // MINUTE for mtime in past if mtime > day_start])
        newest = max([newest, *past])
        file_count += len(batch.mtimes)
        hurried = elapsed > max_seconds
        if hurried or file_count > MAX_FILES:
            break
    return Scan(
        now,
        file_count,
        tuple((int(minute), files) for minute, files in sorted(by_minute.items())),
        newest or None,
        walk.unreadable_folders,
        over_limit=file_count > MAX_FILES,
        hurried=hurried,
        seconds=time.monotonic() - started,
    )
