"""Adding a line to the journal and taking one out, with every other byte left as the user saved it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from ..errors import TidelampError
from ..files import write_atomically
from .entries import Pulse, encoding_of_line, parse_pulse, split_time
from .journal import BLOCK, HEADING_START, MAX_MEGABYTES, sniff_wide_encoding
from .plain_files import check_size, make_folder_for, open_plain, read_plain, sync_folder
from .workspaces import Workspace


class Append(NamedTuple):
    """Bytes for the journal's end. Noted down beforehand, it tells after a crash how far they got."""

    offset: int
    content: bytes


def open_for_append(workspace: Workspace) -> BinaryIO:
    make_folder_for(workspace.journal, private=workspace.private)
    return open_plain(workspace.journal, os.O_RDWR | os.O_APPEND | os.O_CREAT)


def plan_append(journal: BinaryIO, line: str) -> Append:
    """`line` in the journal's own encoding and line ends, on a line of its own."""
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
    return Append(size, padding + (opening + line + line_end).encode(encoding, "xmlcharrefreplace"))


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
    if journal.seek(0, os.SEEK_END) == append.offset:
        return False
    # The user has edited the journal since, so the line may have moved.
    line = append.content.strip(b"\r\n\0")
    return any(line in block for block in _overlapping_blocks(journal, len(line)))


def take_back_append(workspace: Workspace, append: Append) -> bool:
    """Cut `append` off again, if it is still the journal's end."""
    with open_plain(workspace.journal, os.O_RDWR) as journal:
        journal.seek(append.offset)
        if journal.read(len(append.content) + 1) != append.content:
            return False
        journal.truncate(append.offset)
        os.fsync(journal.fileno())
    return True


def remove_entry(workspace: Workspace, pulse: Pulse) -> None:
    """Take the last line that holds `pulse` out of the journal, wherever it is."""
    with open_plain(workspace.journal, os.O_RDWR) as journal:  # for writing, to respect a read-only file
        encoding, mark = sniff_wide_encoding(journal)
    raw = read_plain(workspace.journal, MAX_MEGABYTES) or b""
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    whole_characters = len(raw) - len(raw) % len("\n".encode(encoding))
    try:
        text = raw[len(mark) : whole_characters].decode(encoding, errors)
    except UnicodeDecodeError:
        text = ""
    headings = re.finditer(rf"(?<![^\r\n]){HEADING_START}([^\r\n]*)(?:\r\n|\r|\n|)", text)
    matching = [heading for heading in headings if _holds(heading[1], pulse)]
    if not matching:
        raise TidelampError(
            f"cannot single out the last pulse in {workspace.journal}; delete its line by hand"
        )
    kept = (text[: matching[-1].start()] + text[matching[-1].end() :]).encode(encoding, errors)
    write_atomically(workspace.journal, mark + kept + raw[whole_characters:])


def _holds(heading: str, pulse: Pulse) -> bool:
    try:
        entry = split_time(heading)
    except ValueError:
        return False
    return entry is not None and entry[0] == pulse.time and parse_pulse(*entry) == pulse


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
