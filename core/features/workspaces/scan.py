"""One pass over a workspace's files, boiled down to what lets its energy age until the next pass."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ...folders import Folders
from ...text import count_of
from ...times import CLOCK_SKEW, DAY, MINUTE
from .walk import Batch, Walk
from .workspaces import Workspace

MAX_FILES = 2_000_000
_COUNT_AT_ONCE = 8192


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
    tally, hurried = _Tally(now), False
    for batch in walk:
        if on_batch:
            on_batch(batch)
        elapsed = time.monotonic() - started
        tally.add(batch.mtimes, latest=now + elapsed + CLOCK_SKEW)
        hurried = elapsed > max_seconds
        if hurried or tally.file_count > MAX_FILES:
            break
    return Scan(
        now,
        tally.file_count,
        tally.by_minute(),
        tally.newest or None,
        walk.unreadable_folders,
        over_limit=tally.file_count > MAX_FILES,
        hurried=hurried,
        seconds=time.monotonic() - started,
    )


class _Tally:
    def __init__(self, now: float) -> None:
        self.file_count = 0
        self.newest = 0.0
        self._day_start = now - DAY
        self._uncounted: list[float] = []
        self._by_minute: Counter[int] = Counter()

    def add(self, mtimes: list[float], latest: float) -> None:
        self.file_count += len(mtimes)
        newest = max(mtimes) if mtimes else 0.0
        if (
            newest > latest
        ):  # a date in the future, as archives and wrong clocks leave, would stay new for ever
            mtimes = [mtime for mtime in mtimes if mtime <= latest]
            newest = max(mtimes, default=0.0)
        self.newest = max(self.newest, newest)
        if newest > (day_start := self._day_start):
            self._uncounted += [mtime for mtime in mtimes if mtime > day_start]
            if len(self._uncounted) > _COUNT_AT_ONCE:
                self._count()

    def by_minute(self) -> tuple[tuple[int, int], ...]:
        self._count()
        return tuple(sorted(self._by_minute.items()))

    def _count(self) -> None:
        times, self._uncounted = sorted(self._uncounted), []
        start = 0
        while start < len(times):
            minute = int(times[start] // MINUTE)
            end = bisect_left(times, (minute + 1) * MINUTE, start)
            self._by_minute[minute] += end - start
            start = end
