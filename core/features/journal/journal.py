"""Reading `memory/pulse_log.md`, block by block, so that its size never shows in memory."""

import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, starmap
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from ...formats.released_text import sniff_encoding
from ...formats.text import count_of, one_line
from ...formats.times import CLOCK_SKEW, iso_utc
from ..workspaces.plain_files import check_size, open_plain
from ..workspaces.workspace import Workspace
from .bookmark import Bookmark, RewrittenError
from .entries import Pulse, encoding_of_line, parse_pulse, split_time
from .reading import FULL_RHYTHM_PULSES

MAX_MEGABYTES = 200
RECENT_PULSES = 10
BLOCK = 64 * 1024

# Markdown allows three spaces; joined files leave byte-order marks, and crashes leave NUL bytes.
HEADING_START = r"[\ufeff\0]*+ {0,3}##[ \t\xa0]+(?=[0-9]{4})"
_USUAL_TIME = r"2...-..-..[T ]..:..:..(?:\.[0-9]++)?(?:Z|[-+]..:..)"  # ten times quicker than `split_time`

UnparsedPulse = tuple[float, str]  # its time and the rest of its line, which is parsed only if it is wanted


class JournalSummary(NamedTuple):
    """All that a reading and the menu need, whatever the journal's length."""

    times: tuple[float, ...] = ()  # of the newest pulses, as many as can matter to rhythm
    recent: tuple[Pulse, ...] = ()  # oldest first
    problems: tuple[str, ...] = ()
    good_until: float = float("inf")  # when the first entry that is now in the future begins to count
    last_note: Pulse | None = None
    bookmark: Bookmark | None = None  # only with no problems, which a later part could not count on from

    def with_entries(self, entries: list[UnparsedPulse]) -> "JournalSummary":
        """They are oldest first. Only the few that can matter are parsed."""
        times = (time for time, _ in entries[-FULL_RHYTHM_PULSES:])
        recent = starmap(parse_pulse, entries[-RECENT_PULSES:])
        noted = next((each for each in starmap(parse_pulse, reversed(entries)) if each.note), None)
        return self._replace(
            times=tuple(sorted([*self.times, *times])[-FULL_RHYTHM_PULSES:]),
            recent=tuple(sorted([*self.recent, *recent], key=itemgetter(0))[-RECENT_PULSES:]),
            last_note=max(filter(None, (noted, self.last_note)), key=itemgetter(0), default=None),
        )


def read_pulses(workspace: Workspace) -> list[Pulse]:
    """Every pulse in the journal, oldest first."""
    return sorted(JournalReader(workspace.journal).pulses(), key=itemgetter(0))


def summarise_journal(
    workspace: Workspace, now: float, earlier: JournalSummary | None = None
) -> JournalSummary:
    """With the `earlier` one, a journal that has only grown is read from where that left off."""
    if earlier and earlier.bookmark:
        with suppress(RewrittenError):
            return _read_on(earlier, workspace, now)
    return _read_on(JournalSummary(), workspace, now)


def _read_on(summary: JournalSummary, workspace: Workspace, now: float) -> JournalSummary:
    reader = JournalReader(workspace.journal, summary.bookmark)
    future_count, first_future = 0, float("inf")
    for entries in reader.entries_by_block():
        entries.sort(key=itemgetter(0))
        present = bisect_right(entries, now + CLOCK_SKEW, key=itemgetter(0))
        if future := entries[present:]:
            future_count, first_future = future_count + len(future), min(first_future, future[0][0])
        summary = summary.with_entries(entries[:present])
    problems = reader.problems()
    if future_count:
        problems += (future_problem(workspace, future_count, first_future),)
    bookmark = None if problems else reader.bookmark
    return summary._replace(problems=problems, good_until=first_future - CLOCK_SKEW, bookmark=bookmark)


def future_problem(workspace: Workspace, count: int, first: float) -> str:
    pulses = count_of(count, "pulse")
    return f"{pulses} in the future, not counted: see {iso_utc(first)} in {workspace.journal}"


class JournalReader:
    """With `start` it reads only what follows that, or raises `RewrittenError`."""

    def __init__(self, path: Path, start: Bookmark | None = None) -> None:
        self.bookmark: Bookmark | None = None  # once all is read
        self._path = path
        self._start = start
        self._impossible_count = 0
        self._first_impossible = ""
        self._earlier_sides: set[str] | None = None  # of the merge conflict that is being read, if any
        self._this_side: set[str] = set()

    def pulses(self) -> Iterator[Pulse]:
        """In the file's order."""
        return (parse_pulse(*entry) for entry in self.entries())

    def entries(self) -> Iterator[UnparsedPulse]:
        return chain.from_iterable(self.entries_by_block())

    def lines(self) -> Iterator[str]:
        """Yield every line as text, pulse or not."""
        for line in (
            "".join(block.removeprefix("\n") for block in self._blocks()).removesuffix("\n").split("\n")
        ):
            raw = line.encode(errors="surrogateescape")
            yield raw.decode(encoding_of_line(raw), "replace")

    def times_in_other_text(self) -> Iterator[tuple[str, str]]:
        """The first UTC time on each line that is no entry, and the rest of that line."""
        for block in self._blocks():
            yield from re.findall(rf"\n(?!{HEADING_START}).*?(2...-..-..T..:..:..Z)(.*)", block)

    def problems(self) -> tuple[str, ...]:
        """What was wrong with the part read so far."""
        if not self._impossible_count:
            return ()
        headings = count_of(self._impossible_count, "heading")
        place = f"`{self._first_impossible}` in {self._path}"
        return (f"{headings} with an impossible time, not counted: see {place}",)

    def entries_by_block(self) -> Iterator[list[UnparsedPulse]]:
        for block in self._blocks():
            if self._earlier_sides is not None or "\n<<<<<<<" in block:
                block = "\n".join(filter(self._is_not_repeated_by_conflict, block.split("\n")))
            yield self._entries(block)

    def _blocks(self) -> Iterator[str]:
        try:
            with open_plain(self._path) as file:
                check_size(self._path, os.fstat(file.fileno()).st_size, MAX_MEGABYTES)
                yield from self._blocks_of(file)
        except FileNotFoundError:
            if self._start:
                raise RewrittenError from None

    def _blocks_of(self, file: BinaryIO) -> Iterator[str]:
        encoding, mark = sniff_wide_encoding(file)
        file.seek(len(mark))
        if self._start:
            self._start.go_to(file)
        with io.TextIOWrapper(
            file, encoding, "surrogateescape" if encoding == "utf-8" else "replace"
        ) as text:
            yield from _text_blocks(text)
            if encoding == "utf-8" and self._earlier_sides is None:
                self.bookmark = Bookmark.at(file, file.tell())

    def _entries(self, block: str) -> list[UnparsedPulse]:
        entries: list[UnparsedPulse] = []
        for usual_time, rest in re.findall(rf"\n{HEADING_START}({_USUAL_TIME}|)(.*)", block):
            try:
                entries.append((datetime.fromisoformat(usual_time).timestamp(), rest))
            except ValueError:
                entries += self._retyped_entry(usual_time + rest)
        return entries

    def _retyped_entry(self, heading: str) -> list[UnparsedPulse]:
        with suppress(ValueError):
            if entry := split_time(heading):
                return [entry]
            if not re.match(r"[0-9-]+T[0-9]", heading):
                return []  # a heading of the user's own, such as "2026 plans"
        self._impossible_count += 1
        self._first_impossible = self._first_impossible or one_line(heading, 24)
        return []

    def _is_not_repeated_by_conflict(self, line: str) -> bool:
        """A pulse on both sides of a merge conflict is one pulse. Elsewhere, twin lines are two clicks."""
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


def _text_blocks(text: TextIO) -> Iterator[str]:
    """Runs of whole lines, with `\\n` before each line. A line longer than a block is cut."""
    line_start = "\n"
    while block := text.read(BLOCK) + text.readline(BLOCK):
        yield line_start + block
        line_start = "\n" if block.endswith("\n") else ""


def sniff_wide_encoding(file: BinaryIO) -> tuple[str, bytes]:
    """UTF-16 or UTF-32 and the byte-order mark; any other file is UTF-8 until one of its lines is not."""
    file.seek(0)
    encoding, mark = sniff_encoding(file.read(2000))
    return ("utf-8" if encoding == "cp1252" else encoding), mark
