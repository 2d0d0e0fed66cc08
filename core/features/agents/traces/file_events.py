"""Which of a few files were written, from Linux's inotify. Elsewhere it watches none."""

import ctypes
import os
import struct
import sys
from collections.abc import Set
from contextlib import suppress
from typing import Self

from ....stalls import answers

_CHANGES = 0x2 | 0x80 | 0x200  # IN_MODIFY, IN_MOVED_TO, IN_DELETE
_HEADER = struct.Struct("iIII")  # watch, mask, cookie, length of the name


class FileEvents:
    """It watches their folders, since a file may be replaced or not exist yet."""

    def __init__(self) -> None:
        self.descriptor: int | None = None
        self._watches: dict[str, int] = {}  # by file
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None)
            descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            self.descriptor = descriptor if descriptor >= 0 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)

    def watch(self, files: Set[str]) -> Set[str]:
        """Only these from now on. Returns those that it can watch."""
        if self.descriptor is None:
            return set()
        before = set(self._watches.values())
        self._watches = {file: watch for file, watch in self._watches.items() if file in files}
        for file in filter(answers, files - self._watches.keys()):
            folder = os.fsencode(os.path.dirname(file))
            if (watch := self._libc.inotify_add_watch(self.descriptor, folder, _CHANGES)) >= 0:
                self._watches[file] = watch
        for watch in before - set(self._watches.values()):
            self._libc.inotify_rm_watch(self.descriptor, watch)
        return self._watches.keys()

    def changed(self) -> set[str]:
        events, files = b"", set[str]()
        with suppress(BlockingIOError):
            events = b"" if self.descriptor is None else os.read(self.descriptor, 64 * 1024)
        while events:
            watch, _, _, length = _HEADER.unpack_from(events)
            end = _HEADER.size + length
            name, events = os.fsdecode(events[_HEADER.size : end].rstrip(b"\0")), events[end:]
            if name:
                files |= {f for f, w in self._watches.items() if w == watch and os.path.basename(f) == name}
            else:  # the folder has gone, or the queue overflowed
                files |= self._watches.keys()
                self._watches = {f: w for f, w in self._watches.items() if w != watch}
        return files
