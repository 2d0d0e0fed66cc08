"""Formats a pulse as a line of the journal, and reads journals, also as people have retyped or saved them.

A journal is read block by block, so that a long one needs no more memory.
"""

import io
import os
import re
import sys
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...errors import InputError
from ...formats.decoding import encoding_of
from ...formats.text import count_of, one_line
from ...formats.times import CLOCK_SKEW, iso_utc
from ..workspaces.plain_files import check_size, open_plain
from .reading import Reading

MAX_NOTE_CHARACTERS = 4000
MAX_MEGABYTES = 200
BLOCK = 64 * 1024
_LATEST_TIME = 32_503_680_000  # the year 3000; Windows can show nothing much later, nor before 1970

# The patterns are compiled on first use, because most commands need few of them.
# This is a date and a clock, with separators or without, then any am or pm, and then any zone.
_TIME = (
    r"(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[Tt_]|,?[ \xa0]+)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?"
    r"|(\d{4})(\d\d)(\d\d)[Tt](\d\d)(\d\d)(?:(\d\d)([.,]\d+)?)?)"
    r"(?:[ \xa0\u202f]?([AaPp])(?:[Mm]\b|\.[Mm]\b\.?))?"
    r"( ?(?:UTC|GMT)?[-+\u2212]\d\d:?\d\d|(?: ?UTC| ?GMT)?[-+\u2212]\d\d?"
    r"|[Zz]| ?(?:Z|UTC|GMT|utc)\b)?(?!:?\d)"
)
# This is the label and strength, then the components, and then the dash before the note.
_AFTER_TIME = (
    r"\s*+(?:\|\s*+(?i:(DORMANT|STIRRING|COHERENT|RESONANT))\b\s*+([01]?[.,]\d+|[01]\b)?\s*+)?"
    r"(?:\|(?:\s*+\w++\s*+=\s*+[\d.,]++)++\s*+)?(?:[—–|:]|--?(?!\S))?"
)
# Markdown allows three spaces; joined files leave byte-order marks, and crashes leave NUL bytes.
_HEADING_START = r"[\ufeff\0]*+ {0,3}##[ \t\xa0]+(?=[0-9]{4})"
_WHOLE_HEADING = rf"(?<![^\r\n]){_HEADING_START}(?P<entry>[^\r\n]*)(?P<line_end>\r\n|\r|\n|)"
_USUAL_TIME = r"2...-..-..[T ]..:..:..(?:\.[0-9]++)?(?:Z|[-+]..:..)"  # ten times quicker than `split_time`
_WIDE_ENCODINGS = ("utf_32_le", "utf_32_be", "utf_16_le", "utf_16_be")

# This is an entry's time and the rest of its line. Parsing the rest is slow, and most are never needed.
UnparsedPulse = tuple[float, str]


class Pulse(NamedTuple):
    """Holds what one entry of the journal says."""

    time: float
    label: str | None  # None where an entry has only a time, as one typed by hand may
    strength: float | None
    note: str

    def to_json(self) -> dict[str, Any]:
        return {"time": iso_utc(self.time), "label": self.label, "strength": self.strength, "note": self.note}


def clean_note(note: str | None) -> str:
    """Return the note on one line, so that it cannot forge an entry."""
    if note and len(note) > MAX_NOTE_CHARACTERS:
        raise InputError(
            f"a note holds at most {MAX_NOTE_CHARACTERS:,} characters, not {len(note):,}; shorten it"
        )
    return one_line(_decode_line(note or ""))


def format_entry(reading: Reading, note: str) -> str:
    """Return the journal's line for a pulse, without a line end."""
    entry = (
        f"## {iso_utc(reading.sampled_at)} | {reading.label} {reading.strength:.3f} | "
        f"recency={reading.recency:.2f} energy={reading.energy_24h:.2f} "
        f"rhythm={reading.rhythm:.2f} chrono={reading.chrono_utc:.2f}"
    )
    return f"{entry} — {note}" if note else entry


def parse_pulse(time: float, rest: str) -> Pulse:
    """Return the pulse of a line, given its time and the text that follows the time."""
    rest = rest.strip() if rest.isprintable() else one_line(_decode_line(rest))
    parts = re.match(_AFTER_TIME, rest)
    assert parts is not None  # every part is optional
    label, strength = parts.groups()
    number = float(strength.replace(",", ".")) if strength else None
    return Pulse(time, label and label.upper(), number, rest[parts.end() :].lstrip())


def parse_line(line: str) -> Pulse:
    """Return the pulse in a whole line, with or without its `##`. Raise `ValueError` if there is none."""
    entry = split_time(line.removeprefix("##").lstrip())
    if entry is None:
        raise ValueError("it has no time")
    return parse_pulse(*entry)


def split_time(text: str) -> tuple[float, str] | None:
    """Return the time that `text` begins with and the rest of it, or None if it begins with no time.

    A time with no zone is local. An impossible one raises `ValueError`.
    """
    match = re.match(_TIME, text, re.ASCII)
    if match is None:
        return None
    *fields, half_day, zone = match.groups("")
    *numbers, fraction = fields[:7] if fields[0] else fields[7:]
    year, month, day, hour, minute, second = (int(number or 0) for number in numbers)
    end = match.end()
    # In "9:00-10:30" the second clock ends a span. A program that writes a zone adds a T or the seconds.
    if re.fullmatch(r"[^Tt:]+:\d\d-\d\d?(:\d\d)?", match[0]) and _offset(zone) > f"-{hour:02}{minute:02}":
        zone, end = "", end - len(zone)
    if half_day and hour <= 12:
        hour = hour % 12 + (12 if half_day in "Pp" else 0)
    moment = f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction[:7]}{_offset(zone)}"
    try:
        when = datetime.fromisoformat(moment).timestamp()
    except (OverflowError, OSError):
        when = -1
    if not 0 <= when < _LATEST_TIME:
        raise ValueError(f"{moment} is out of range")
    return when, text[end:]


def _offset(zone: str) -> str:
    """Return a typed time zone as ISO 8601 spells it."""
    digits = "".join(filter(str.isdigit, zone))
    if not digits:
        return "Z" if zone else ""
    return ("+" if "+" in zone else "-") + digits.zfill(2)


def encoding_of_line(raw: bytes) -> str:
    """Return UTF-8 or Windows-1252 for a line that is more than ASCII. A merged journal can hold both.

    It is UTF-8 if it has any character of UTF-8, even if a crash has torn another, unless it also has the
    dash that Tidelamp writes in Windows-1252. One line is too short for `decoding` to judge.
    """
    return "cp1252" if b" \x97 " in raw or raw.decode("utf-8", "ignore").isascii() else "utf-8"


def _decode_line(text: str) -> str:
    """Finish decoding a line that was read as UTF-8, in which each invalid byte is a lone surrogate."""
    if text.isprintable() or not re.search("[\udc80-\udcff]", text):
        return text
    raw = re.sub("[\ud800-\udc7f\udd00-\udfff]", " ", text).encode("utf-8", "surrogateescape")
    if encoding_of_line(raw) == "utf-8":
        return raw.decode("utf-8", "replace")
    # What Windows-1252 lacks was written as Markdown's character references.
    return re.sub(r"&#([0-9]{3,7});", _referenced_character, raw.decode("cp1252", "replace"))


def _referenced_character(reference: re.Match[str]) -> str:
    number = int(reference[1])
    return chr(number) if 0xFF < number <= sys.maxunicode else reference[0]


def journal_encoding(file: BinaryIO) -> tuple[str, bytes]:
    """Return the codec that splits the journal into lines, and the byte-order mark that it begins with.

    Only UTF-16 and UTF-32 are decided for the whole file. In any other, `_decode_line` judges each line.
    """
    file.seek(0)
    head = file.read(128)
    for encoding in (*_WIDE_ENCODINGS, "utf-8"):
        if head.startswith(mark := "\ufeff".encode(encoding)):
            return encoding, mark
    # A crash can leave a run of NUL bytes in any file. This keeps the alignment, and at most three of them.
    head = head[: len(head) // 4 * 4].replace(b"\0" * 4, b"")
    if head.count(0) > 3 and (encoding := encoding_of(head)) in _WIDE_ENCODINGS:
        return encoding, b""
    return "utf-8", b""


def _error_handler(encoding: str) -> str:
    """Return how to decode invalid bytes. Either way the text encodes to as many bytes again."""
    return "surrogateescape" if encoding == "utf-8" else "replace"


class JournalReader:
    """Yields a journal's pulses in the order of the file. A missing file has none.

    It also yields those that are dated after `now`, but reports them among its problems.
    """

    def __init__(self, path: Path, now: float = inf) -> None:
        self._path = path
        self._latest = now + CLOCK_SKEW
        self.first_future, self._future_count = inf, 0
        self._impossible_count = 0
        self._first_impossible = ""
        self._earlier_sides: set[str] | None = None  # the lines so far, while inside a merge conflict
        self._this_side: set[str] = set()

    def pulses(self, since: float = -inf) -> Iterator[Pulse]:
        return (parse_pulse(time, rest) for time, rest in self.entries() if time >= since)

    def entries(self) -> Iterator[UnparsedPulse]:
        return chain.from_iterable(self.entries_by_block())

    def entries_by_block(self, only: Container[int] | None = None) -> Iterator[list[UnparsedPulse]]:
        """Yield each block's entries. Given the numbers of some blocks, the others yield none."""
        for number, block in enumerate(self._blocks()):
            if self._earlier_sides is not None or "\n<<<<<<<" in block:
                block = "\n".join(filter(self._is_not_repeated_by_conflict, block.split("\n")))
            yield self._entries_in(block) if only is None or number in only else []

    def lines(self) -> Iterator[str]:
        """Yield every line as text, pulse or not."""
        text = "".join(block.removeprefix("\n") for block in self._blocks())
        return map(_decode_line, text.removesuffix("\n").split("\n"))

    def problems(self) -> Iterator[str]:
        """Yield what was wrong with the part that has been read."""
        if self._impossible_count:
            headings, first = count_of(self._impossible_count, "heading"), self._first_impossible
            yield f"{headings} with an impossible time, not counted: see `{first}` in {self._path}"
        if self._future_count:
            pulses, first = count_of(self._future_count, "pulse"), iso_utc(self.first_future)
            yield f"{pulses} in the future, not counted: see {first} in {self._path}"

    def _blocks(self) -> Iterator[str]:
        """Yield runs of whole lines, with a line feed before each line. A very long line is cut up."""
        with suppress(FileNotFoundError), open_plain(self._path) as file:
            check_size(self._path, os.fstat(file.fileno()).st_size, MAX_MEGABYTES)
            encoding, mark = journal_encoding(file)
            file.seek(len(mark))
            with io.TextIOWrapper(file, encoding, _error_handler(encoding)) as text:
                line_start = "\n"
                while block := text.read(BLOCK) + text.readline(BLOCK):
                    yield line_start + block
                    line_start = "\n" if block.endswith("\n") else ""

    def _entries_in(self, block: str) -> list[UnparsedPulse]:
        entries: list[UnparsedPulse] = []
        for usual_time, rest in re.findall(rf"\n{_HEADING_START}({_USUAL_TIME}|)(.*)", block):
            try:
                entries.append((datetime.fromisoformat(usual_time).timestamp(), rest))
            except ValueError:
                entries += self._retyped_entry(usual_time + rest)
        if future := [time for time, _ in entries if time > self._latest]:
            self.first_future = min(self.first_future, *future)
            self._future_count += len(future)
        return entries

    def _retyped_entry(self, heading: str) -> list[UnparsedPulse]:
        """Return the entry of a heading whose time is spelled unusually, if it is one."""
        with suppress(ValueError):
            if entry := split_time(heading):
                return [entry]
            if not re.match(r"[0-9-]+T[0-9]", heading):
                return []  # a heading of the user's own, such as "2026 plans"
        self._impossible_count += 1
        self._first_impossible = self._first_impossible or one_line(heading, 24)
        return []

    def _is_not_repeated_by_conflict(self, line: str) -> bool:
        """Tell whether the next line counts. A pulse on both sides of a merge conflict counts once."""
        if line.startswith("<<<<<<<"):
            self._earlier_sides, self._this_side = set(), set()
        elif self._earlier_sides is None or line.startswith(">>>>>>>"):
            self._earlier_sides = None
        elif line.startswith(("=======", "|||||||")):
            self._earlier_sides |= self._this_side
            self._this_side = set()
        elif "##" in line:
            self._this_side.add(line)
            return line not in self._earlier_sides
        return True


class JournalLine(NamedTuple):
    """Holds a line of the journal as it lies on the disk."""

    offset: int
    content: bytes  # with its line end
    text: str
    blank: bytes  # as many bytes of spaces, with the same line end
    line_feed: bytes  # in the journal's encoding


def find_line(file: BinaryIO, pulse: Pulse) -> JournalLine | None:
    """Return the last line that holds `pulse`. The file is searched from its end, in overlapping blocks."""
    encoding, mark = journal_encoding(file)
    errors = _error_handler(encoding)
    size, space = file.seek(0, os.SEEK_END), " ".encode(encoding)
    for start in reversed(range(len(mark), size, BLOCK)):
        file.seek(start)
        raw = file.read(2 * BLOCK)
        text = raw[: len(raw) - len(raw) % len(space)].decode(encoding, errors)
        for match in reversed([*re.finditer(_WHOLE_HEADING, text)]):
            begins_here = match.start() > 0 or start == len(mark)
            ends_here = match.end() < len(text) or start + len(raw) >= size
            with suppress(ValueError):
                if begins_here and ends_here and parse_line(match["entry"]) == pulse:
                    first, last = (len(text[:index].encode(encoding, errors)) for index in match.span())
                    line_end = match["line_end"].encode(encoding)
                    blank = space * ((last - first - len(line_end)) // len(space)) + line_end
                    words = _decode_line(text[text.index("##", match.start()) : match.end("entry")])
                    return JournalLine(start + first, raw[first:last], words, blank, "\n".encode(encoding))
    return None
