"""Adding lines to the journal, with every other byte left as the user saved it."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from typing import BinaryIO, NamedTuple

from ...errors import TidelampError
from ..workspaces.git_sharing import hide_file
from ..workspaces.plain_files import check_size, make_folder_for, sync_folder
from ..workspaces.workspace import Workspace
from .entries import encoding_of_line
from .journal import BLOCK, MAX_MEGABYTES, sniff_wide_encoding
from .journal_lock import is_still_named, locked_journal


class JournalReplacedError(TidelampError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(f"another program was saving {workspace.journal}; try again")


class Append(NamedTuple):
    """Bytes for the journal's end. Noted down beforehand, it tells after a crash how far they got."""

    offset: int
    content: bytes


def open_for_append(workspace: Workspace, seconds: float) -> AbstractContextManager[BinaryIO]:
    make_folder_for(workspace.journal, private=workspace.private)
    hide_file(workspace, workspace.journal)
    return locked_journal(workspace.journal, os.O_RDWR | os.O_APPEND | os.O_CREAT, seconds)


def plan_append(journal: BinaryIO, *lines: str) -> Append:
    """`lines` in the journal's own encoding and line ends, each on a line of its own."""
    encoding, mark = sniff_wide_encoding(journal)
    if encoding == "utf-8" and not mark:
        encoding = _narrow_encoding(journal)
    size = journal.seek(0, os.SEEK_END)
    padding = b"\0" * (-size % len("\n".encode(encoding)))  # completes a torn UTF-16 character
    journal.seek(max(len(mark), size + len(padding) - BLOCK))
    tail = (journal.read(BLOCK) + padding).decode(encoding, "replace")
    line_ends = re.findall("\r\n|\r|\n", tail)
    line_end = max(("\n", "\r\n", "\r"), key=line_ends.count)
    opening = line_end if tail and not tail.endswith(("\n", "\r")) else ""
    text = opening + line_end.join(lines) + line_end
    return Append(size, padding + text.encode(encoding, "xmlcharrefreplace"))


def write_append(workspace: Workspace, journal: BinaryIO, append: Append) -> None:
    """All of it reaches the disk, or none of it stays."""
    check_size(workspace.journal, append.offset, MAX_MEGABYTES)
    written = 0
    try:
        while written < len(append.content):
            written += journal.write(append.content[written:])
        os.fsync(journal.fileno())
    except OSError as error:
        with suppress(OSError):
            if written and journal.seek(0, os.SEEK_END) == append.offset + written:
                journal.truncate(append.offset)
        error.filename = str(workspace.journal)
        raise
    if append.offset == 0:
        sync_folder(workspace.journal.parent)


def finish_append(workspace: Workspace, journal: BinaryIO, append: Append) -> bool:
    """Complete an append that a crash may have cut short. False if none of it is in the journal."""
    journal.seek(append.offset)
    there = journal.read(len(append.content))
    if there and append.content.startswith(there):
        write_append(workspace, journal, Append(append.offset + len(there), append.content[len(there) :]))
        return True
    return journal.seek(0, os.SEEK_END) != append.offset and _holds_anywhere(journal, append)


def confirm_append(workspace: Workspace, journal: BinaryIO, append: Append) -> None:
    """Raise unless it is in the file that has the journal's name at this moment."""
    is_there = holds_at_offset(journal, append) or _holds_anywhere(journal, append)
    if not (is_there and is_still_named(journal, workspace.journal)):
        raise JournalReplacedError(workspace)


def append_lines(workspace: Workspace, journal: BinaryIO, lines: list[str]) -> None:
    append = plan_append(journal, *lines)
    write_append(workspace, journal, append)
    confirm_append(workspace, journal, append)


def holds_at_offset(journal: BinaryIO, append: Append) -> bool:
    journal.seek(append.offset)
    return journal.read(len(append.content)) == append.content


def _holds_anywhere(journal: BinaryIO, append: Append) -> bool:
    """An edit, or a line from a writer who takes no lock, may have moved it."""
    line = append.content.strip(b"\r\n\0")
    return any(line in block for block in _overlapping_blocks(journal, len(line)))


def _narrow_encoding(journal: BinaryIO) -> str:
    """The encoding of the first line that is more than ASCII."""
    for block in _overlapping_blocks(journal, BLOCK // 4):
        if not block.isascii():
            return encoding_of_line(next(line for line in block.splitlines() if not line.isascii()))
    return "utf-8"


def _overlapping_blocks(journal: BinaryIO, overlap: int) -> Iterator[bytes]:
    for start in range(0, journal.seek(0, os.SEEK_END), BLOCK):
        journal.seek(start)
        yield journal.read(BLOCK + overlap)
