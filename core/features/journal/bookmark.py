"""How far a journal was read, so that the tray need read only what has been added since."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..workspaces.plain_files import open_plain

_ENDING_BYTES = 2048  # the pulses that the menu shows, and enough that no shifted text looks the same


class RewrittenError(Exception):
    """The journal has not simply grown since the bookmark."""


class Bookmark(NamedTuple):
    inode: int
    offset: int
    ending: bytes  # what stood just before `offset`

    @classmethod
    def at(cls, file: BinaryIO, offset: int) -> "Bookmark | None":
        """`None` within a line, which may yet get longer."""
        file.seek(start := max(0, offset - _ENDING_BYTES))
        ending = file.read(offset - start)
        return cls(os.fstat(file.fileno()).st_ino, offset, ending) if ending.endswith(b"\n") else None

    def go_to(self, file: BinaryIO) -> None:
        if os.fstat(file.fileno()).st_size <= self.offset or self != self.at(file, self.offset):
            raise RewrittenError


def end_of(journal: Path) -> Bookmark | None:
    with suppress(FileNotFoundError), open_plain(journal) as file:
        return Bookmark.at(file, file.seek(0, os.SEEK_END))
    return None
