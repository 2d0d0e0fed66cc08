"""Locks a journal and appends to it, leaving every other byte as the user saved it."""

import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO, NamedTuple

from ...errors import TidelampError
from ...system.locks import attempts, try_lock
from ..workspaces.git_sharing import hide_file
from ..workspaces.plain_files import check_size, make_folder_for, open_plain, sync_folder
from ..workspaces.workspace import Workspace
from .entries import encoding_of_line
from .reader import BLOCK, MAX_MEGABYTES, journal_encoding

_BYTE_PAST_ANY_JOURNAL = 2**31 - 2  # Windows locks this one, because nobody else can read a locked byte


class JournalReplacedError(TidelampError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(f"another program was saving {workspace.journal}; try again")


class Append(NamedTuple):
    """Holds bytes and their place in the journal. It is saved first, so a crash cannot double a pulse."""

    offset: int
    content: bytes


class OpenJournal:
    """Wraps a journal's open file. `locked_journal` and `open_for_append` make one."""

    def __init__(self, workspace: Workspace, file: BinaryIO) -> None:
        self.workspace = workspace
        self.file = file

    def size(self) -> int:
        return self.file.seek(0, os.SEEK_END)

    def read_at(self, offset: int, count: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(count)

    def holds(self, offset: int, content: bytes) -> bool:
        """Tell whether these bytes are at that place."""
        return self.read_at(offset, len(content)) == content

    def is_replaced(self) -> bool:
        """Tell whether an editor, git or a sync tool has deleted the file or put another in its place."""
        with suppress(FileNotFoundError):
            return not os.path.samestat(os.fstat(self.file.fileno()), self.workspace.journal.lstat())
        return True

    def plan(self, lines: list[str]) -> Append:
        """Encode `lines` for the journal's end, in its own encoding and with its own line ends."""
        encoding, mark = journal_encoding(self.file)
        if encoding == "utf-8" and not mark:  # then the first line that is more than ASCII decides
            blocks = (block for block in self._blocks(BLOCK // 4) if not block.isascii())
            telling = (line for block in blocks for line in block.splitlines() if not line.isascii())
            encoding = next(map(encoding_of_line, telling), encoding)
        size = self.size()
        padding = b"\0" * (-size % len("\n".encode(encoding)))  # completes a torn UTF-16 character
        tail_start = max(len(mark), size + len(padding) - BLOCK)
        tail = (self.read_at(tail_start, BLOCK) + padding).decode(encoding, "replace")
        line_end = max(("\n", "\r\n", "\r"), key=re.findall("\r\n|\r|\n", tail).count)
        opening = line_end if tail and not tail.endswith(("\n", "\r")) else ""
        text = opening + line_end.join(lines) + line_end
        return Append(size, padding + text.encode(encoding, "xmlcharrefreplace"))

    def write(self, append: Append) -> None:
        """Write the bytes through to the disk. If that fails, remove the part that was written."""
        check_size(self.workspace.journal, append.offset, MAX_MEGABYTES)
        written = 0
        try:
            while written < len(append.content):
                written += self.file.write(append.content[written:])
            os.fsync(self.file.fileno())
        except OSError as error:
            with suppress(OSError):
                if written and self.size() == append.offset + written:
                    self.file.truncate(append.offset)
            error.filename = str(self.workspace.journal)
            raise
        if append.offset == 0:
            sync_folder(self.workspace.journal.parent)

    def finish(self, append: Append) -> bool:
        """Complete an append that a crash may have cut short. Return False if none of it was written."""
        there = self.read_at(append.offset, len(append.content))
        if there and append.content.startswith(there):
            self.write(Append(append.offset + len(there), append.content[len(there) :]))
            return True
        return self.size() != append.offset and self._holds_anywhere(append)

    def confirm(self, append: Append) -> None:
        """Raise `JournalReplacedError` unless the bytes are in the file that now has the journal's name."""
        if not (self.holds(*append) or self._holds_anywhere(append)) or self.is_replaced():
            raise JournalReplacedError(self.workspace)

    def append_lines(self, lines: list[str]) -> None:
        append = self.plan(lines)
        self.write(append)
        self.confirm(append)

    def _holds_anywhere(self, append: Append) -> bool:
        """Search the whole file, since an edit or a writer that takes no lock may have moved the line."""
        line = append.content.strip(b"\r\n\0")
        return any(line in block for block in self._blocks(overlap=len(line)))

    def _blocks(self, overlap: int) -> Iterator[bytes]:
        return (self.read_at(start, BLOCK + overlap) for start in range(0, self.size(), BLOCK))


def open_for_append(workspace: Workspace, seconds: float) -> AbstractContextManager[OpenJournal]:
    """Lock the journal for appending. Create it if need be, hidden from git unless it is shared."""
    make_folder_for(workspace.journal, private=workspace.private)
    hide_file(workspace, workspace.journal)
    return locked_journal(workspace, os.O_RDWR | os.O_APPEND | os.O_CREAT, seconds)


@contextmanager
def locked_journal(workspace: Workspace, flags: int, seconds: float) -> Generator[OpenJournal]:
    """Open and lock the journal. The lock is on the file itself, so all home folders take turns."""
    for _ in attempts(seconds, 0.01):
        # It is opened for each try, because it may be replaced, and an open file blocks Undo's lease.
        with open_plain(workspace.journal, flags) as file:
            journal = OpenJournal(workspace, file)
            if _try_lock(file) and not journal.is_replaced():
                yield journal
                return
    raise TidelampError(f"another program still holds {workspace.journal}; try again")


def _try_lock(file: BinaryIO) -> bool:
    if sys.platform == "win32":
        file.seek(_BYTE_PAST_ANY_JOURNAL)
    with suppress(OSError):
        return try_lock(file.fileno())
    return True  # a file system that has no locks must not stop the journal
