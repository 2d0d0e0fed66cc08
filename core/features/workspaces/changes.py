"""Which files were added, removed, renamed or modified between two scans, in 12 bytes a file."""

from array import array
from collections import Counter
from collections.abc import Iterator

from .walk import Batch

MAX_TRACKED_FILES = 200_000  # beyond this the tray's memory matters more than the counts
_MAX_DIFFERING_FILES = 20_000

Listing = dict[int, bytes]  # by the hash of a folder's name and batch number: its files, packed


class ChangeCounter:
    """Takes the batches of one scan, and compares them with the `listing` of the scan before."""

    def __init__(self, before: Listing | None) -> None:
        self.listing: Listing | None = {}
        self._before = before
        self._file_count = 0
        self._gone: list[tuple[int, bytes]] = []
        self._come: list[tuple[int, bytes]] = []

    def see(self, batch: Batch) -> None:
        self._file_count += len(batch.names)
        if self._file_count > MAX_TRACKED_FILES:
            self.listing = None
        if self.listing is None or not batch.names:
            return
        key = hash(batch.folder)
        while key in self.listing:
            key += 1
        name_hashes = memoryview(array("q", map(hash, batch.names))).cast("B").cast("I")[::2]
        packed = array("d", batch.mtimes).tobytes() + name_hashes.tobytes()
        earlier = self._before.pop(key, b"") if self._before is not None else packed
        self.listing[key] = packed
        if earlier != packed:
            self._gone.append((key, earlier))
            self._come.append((key, packed))

    def counts(self) -> dict[str, int]:
        """By kind of change. A rename keeps the file's time, which is how it is told from a new file."""
        if self._before is None or self.listing is None:
            return {}
        gone, come = [*self._gone, *self._before.items()], self._come
        files_before, files_now = _file_count(gone), _file_count(come)
        if min(files_before, files_now) == 0 or files_before + files_now > 2 * _MAX_DIFFERING_FILES:
            return _without_zeros(added=files_now - files_before, removed=files_before - files_now)
        old, new = dict(_files(gone)), dict(_files(come))
        removed = Counter(mtime for name, mtime in old.items() if name not in new)
        added = Counter(mtime for name, mtime in new.items() if name not in old)
        renamed = (removed & added).total()
        return _without_zeros(
            added=added.total() - renamed,
            removed=removed.total() - renamed,
            renamed=renamed,
            modified=sum(old.get(name, mtime) != mtime for name, mtime in new.items()),
        )


def _file_count(batches: list[tuple[int, bytes]]) -> int:
    return sum(len(packed) for _, packed in batches) // 12


def _files(batches: list[tuple[int, bytes]]) -> Iterator[tuple[int, float]]:
    for key, packed in batches:
        split = len(packed) // 12 * 8
        for name_hash, mtime in zip(array("I", packed[split:]), array("d", packed[:split]), strict=True):
            yield key >> 32 << 32 | name_hash, mtime  # without the batch number, which a file may change


def _without_zeros(**counts: int) -> dict[str, int]:
    return {kind: count for kind, count in counts.items() if count > 0}
