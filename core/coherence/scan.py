"""One pass over a workspace's files, boiled down to what lets its energy age until the next pass."""

import time
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ..folders import Folders
from ..text import count_of
from ..times import DAY, MINUTE
from .reading import CLOCK_SKEW
from .walk import Batch, Walk
from .workspaces import Workspace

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
        if self.unreadable_folders:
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
    by_minute: Counter[int] = Counter()
    file_count, last_change_at, hurried = 0, None, False
    for batch in walk:
        if on_batch:
            on_batch(batch)
        elapsed = time.monotonic() - started
        mtimes = sorted(batch.mtimes)
        file_count += len(mtimes)
        # A date in the future, as archives and wrong clocks leave, would otherwise count as new for ever.
        del mtimes[bisect_right(mtimes, now + elapsed + CLOCK_SKEW) :]
        if mtimes:
            last_change_at = max(mtimes[-1], last_change_at or mtimes[-1])
            _count_by_minute(mtimes, now - DAY, by_minute)
        hurried = elapsed > max_seconds
        if hurried or file_count > MAX_FILES:
            break
    recent, seconds = tuple(sorted(by_minute.items())), time.monotonic() - started
    over_limit = file_count > MAX_FILES
    return Scan(
        now, file_count, recent, last_change_at, walk.unreadable_folders, over_limit, hurried, seconds
    )


def _count_by_minute(sorted_times: list[float], since: float, by_minute: Counter[int]) -> None:
    start = bisect_right(sorted_times, since)
    while start < len(sorted_times):
        minute = int(sorted_times[start] // MINUTE)
        end = bisect_left(sorted_times, (minute + 1) * MINUTE, start)
        by_minute[minute] += end - start
        start = end
