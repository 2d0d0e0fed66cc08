"""Taking one line out of the journal in place, so that its owner, mode, links and other bytes stay."""

import os
import re
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from .entries import Pulse, encoding_of_line, parse_line
from .journal import BLOCK, HEADING_START, sniff_wide_encoding
from .journal_edits import Append, holds_at_offset
from .journal_lock import undisturbed


class Line(NamedTuple):
    offset: int
    content: bytes  # with its line end
    encoding: str

    def text(self) -> str:
        encoding = encoding_of_line(self.content) if self.encoding == "utf-8" else self.encoding
        text = self.content.decode(encoding, "replace")
        return text[text.index("##") :].rstrip("\r\n")


def find_line(journal: BinaryIO, pulse: Pulse) -> Line | None:
    """The last line that holds `pulse`, sought from the end in windows that overlap."""
    encoding, mark = sniff_wide_encoding(journal)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"  # either keeps the count of bytes
    size = journal.seek(0, os.SEEK_END)
    for start in reversed(range(len(mark), size, BLOCK)):
        journal.seek(start)
        raw = journal.read(2 * BLOCK)
        text = raw[: len(raw) - len(raw) % len("\n".encode(encoding))].decode(encoding, errors)
        headings = re.finditer(rf"(?<![^\r\n]){HEADING_START}([^\r\n]*)(?:\r\n|\r|\n|)", text)
        for heading in reversed(list(headings)):
            begins_here = heading.start() > 0 or start == len(mark)
            ends_here = heading.end() < len(text) or start + len(raw) >= size
            if begins_here and ends_here and _holds(heading[1], pulse):
                first, last = (len(text[:index].encode(encoding, errors)) for index in heading.span())
                return Line(start + first, raw[first:last], encoding)
    return None


def _holds(heading: str, pulse: Pulse) -> bool:
    with suppress(ValueError):
        return parse_line(heading) == pulse
    return False


def remove_line(journal: BinaryIO, line: Line, append: Append | None) -> bool:
    """False if it has moved. The `append` that wrote it goes whole, if that is still the journal's end."""
    with undisturbed(journal) as may_shorten:
        if not holds_at_offset(journal, Append(line.offset, line.content)):
            return False
        if not may_shorten:
            _write_at(journal, line.offset, _blank(line))
        elif (
            append
            and append.offset <= line.offset
            and holds_at_offset(journal, append)
            and not journal.read(1)
        ):
            journal.truncate(append.offset)
        else:
            _close_gap(journal, line)
    os.fsync(journal.fileno())
    return True


def _close_gap(journal: BinaryIO, line: Line) -> None:
    """Each write moves a blank line further down, so a kill leaves nothing worse than that blank line."""
    blank, line_end = _blank(line), "\n".encode(line.encoding)
    gap = line.offset
    while True:
        journal.seek(gap + len(blank))
        block = journal.read(BLOCK)
        if not block:
            journal.truncate(gap)
            return
        lines, end, _ = block.rpartition(line_end)
        moved = lines + end or block
        _write_at(journal, gap, moved + blank)
        gap += len(moved)


def _blank(line: Line) -> bytes:
    """As many bytes of spaces, and the same line end."""
    ends = (end.encode(line.encoding) for end in ("\r\n", "\r", "\n", ""))
    end, space = next(filter(line.content.endswith, ends)), " ".encode(line.encoding)
    return space * ((len(line.content) - len(end)) // len(space)) + end


def _write_at(journal: BinaryIO, offset: int, content: bytes) -> None:
    journal.seek(offset)
    while content:
        content = content[journal.write(content) :]
