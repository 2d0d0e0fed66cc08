"""Reads what a reading is computed from: the journal's latest pulses, and the last deliberate sample.

That sample is saved here too, in `data/last_coherence.json`. The tray's readings in the background never are.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import starmap
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple, cast

from ...errors import InputError, TidelampError, describe
from ...formats.json_input import parse_json
from ...formats.json_splice import splice_json
from ...formats.times import CLOCK_SKEW, iso_utc
from ...store.settings import Settings
from ...system.files import ChangeStamp, write_atomically
from ..workspaces.git_sharing import prepare_file
from ..workspaces.plain_files import fingerprint, read_plain
from ..workspaces.workspace import BRIDGED_STATE, Keeping, Workspace
from .entries import JournalReader, Pulse, UnparsedPulse, journal_encoding, parse_pulse, split_time
from .reading import BRIDGE, FULL_RHYTHM_PULSES, Reading, compute_reading, is_future

RECENT_PULSES = 10
_ONLY_A_READING = r" \| [A-Z]++ [0-9.]++ \|(?: [a-z]++=[0-9.]++)++"  # how a line with no note goes on
_BOOKMARKS = "-journal.json"
_TIME = itemgetter(0)
_Entries = list[UnparsedPulse]


class Records(NamedTuple):
    """Holds what a reading and the menu need of the last sample and of a journal of any length."""

    is_readable: bool = False  # the journal
    problems: tuple[str, ...] = ()
    sampled_at: float | None = None
    newest: tuple[UnparsedPulse, ...] = ()  # as many as can matter to rhythm, oldest first
    recent: tuple[Pulse, ...] = ()  # oldest first
    last_note: Pulse | None = None
    good_until: float = inf  # when the first entry that is now in the future begins to count

    def reading(
        self, now: float, waiting: Sequence[Pulse], energy: float, settings: Settings
    ) -> Reading | None:
        """Return the reading, with the `waiting` pulses counted, or None if the journal is unreadable."""
        times = map(_TIME, (*self.newest, *waiting))
        return compute_reading(now, [*times], self.sampled_at, energy, settings) if self.is_readable else None


class _Bookmarks(NamedTuple):
    """Names the blocks of a long journal that `Records` needs. It holds none of the journal's text."""

    stamp: ChangeStamp  # of the journal; any change to that voids them
    latest: float  # its latest entry, which must not have become one of the future
    blocks: set[int]


def read_records(workspace: Workspace, now: float) -> Records:
    """Read a project's journal and its last sample. A failure becomes one of the problems.

    It saves bookmarks, so that the next command need not parse a long journal again.
    """
    if not workspace.has_files_in_reach():
        return Records()
    try:
        return workspace.read_files(lambda: _summarise(workspace, now)) or Records()
    except (OSError, TidelampError) as error:
        return Records(problems=(f"cannot read the journal: {describe(error)}",))


def _summarise(workspace: Workspace, now: float) -> Records:
    reader, stamp = JournalReader(workspace.journal, now), fingerprint(workspace.journal)
    saved = workspace.load_cache(_BOOKMARKS, _Bookmarks)
    marked = saved.blocks if saved and saved.stamp == stamp and not is_future(saved.latest, now) else None
    newest, last_note, needed = _skim(reader.entries_by_block(marked), now)
    sample, problems = read_last_sample(workspace), list(reader.problems())
    if needed and not (marked or problems):
        workspace.save_cache(_BOOKMARKS, _Bookmarks(stamp, newest[-1][0], needed))
    first_future = reader.first_future
    if (when := sample.sampled_at) and is_future(when, now):
        first_future = min(first_future, when)
        problems += [f"a sample in the future, not counted: see {iso_utc(when)} in {workspace.last_sample}"]
    return Records(
        is_readable=True,
        problems=(*problems, *sample.problems),
        sampled_at=sample.sampled_at,
        newest=tuple(newest),
        recent=tuple(starmap(parse_pulse, newest[-RECENT_PULSES:])),
        last_note=last_note,
        good_until=first_future - CLOCK_SKEW,
    )


def _skim(blocks: Iterable[_Entries], now: float) -> tuple[_Entries, Pulse | None, set[int]]:
    """Return the newest entries, the last pulse with a note, and the blocks to bookmark for them.

    Only a few entries of each block are parsed. No block is bookmarked if all of them are needed.
    """
    newest, last_note, note_block, last_times = _Entries(), None, None, list[float]()
    has_no_note = re.compile(_ONLY_A_READING).fullmatch
    for number, block in enumerate(blocks):
        block.sort(key=_TIME)
        past = block[: bisect_right(block, now + CLOCK_SKEW, key=_TIME)]
        newest = sorted(newest + past, key=_TIME)[-FULL_RHYTHM_PULSES:]
        last_times.append(past[-1][0] if past else -inf)
        candidates = (parse_pulse(time, rest) for time, rest in reversed(past) if not has_no_note(rest))
        noted = next((pulse for pulse in candidates if pulse.note), None)
        if noted and (last_note is None or noted.time >= last_note.time):
            last_note, note_block = noted, number
    needed = {n for n, time in enumerate(last_times) if n == note_block or (newest and time >= newest[0][0])}
    return newest, last_note, needed if len(needed) < len(last_times) else set()


def take_reading(
    workspace: Workspace, now: float, waiting: Sequence[Pulse], energy: float, settings: Settings
) -> tuple[Reading, tuple[str, ...]]:
    """Return the reading with any problems, or raise `InputError` if the journal cannot be read."""
    records = read_records(workspace, now)
    if reading := records.reading(now, waiting, energy, settings):
        return reading, records.problems
    raise InputError(next(iter(records.problems), None) or workspace.why_unavailable())


class LastSample(NamedTuple):
    sampled_at: float | None = None
    content: bytes | None = None  # None if there is no such file, or it cannot be read
    problems: tuple[str, ...] = ()


def read_last_sample(workspace: Workspace) -> LastSample:
    """Read the file. What is wrong with it becomes one of the `problems`."""
    try:
        content = read_plain(workspace.last_sample, max_megabytes=1)
    except (OSError, TidelampError) as error:
        return LastSample(problems=(f"the last sample is ignored: {describe(error)}",))
    if content is None:
        return LastSample()
    try:
        return LastSample(_sampled_at(parse_json(content)), content)
    except ValueError as error:
        problem = f"{workspace.last_sample} is damaged and ignored: {describe(error)}"
        return LastSample(None, content, (f"{problem}; the next pulse replaces it",))


def _sampled_at(sample: object) -> float:
    fields = cast("dict[str, Any]", sample) if isinstance(sample, dict) else {}
    stamp = next((value for key, value in fields.items() if key.strip().lower() == "sampled_at"), None)
    if not isinstance(stamp, str) or not (parsed := split_time(stamp.strip())):
        raise InputError("it has no time in sampled_at")
    return parsed[0]


def write_sample(workspace: Workspace, content: bytes) -> None:
    """Replace the file, and hide it from git unless it is shared."""
    prepare_file(workspace, workspace.last_sample)
    write_atomically(workspace.last_sample, content)


def save_sample(workspace: Workspace, reading: Reading, settings: Settings) -> list[str]:
    """Save a deliberate sample. Failures are returned as warnings, because the reading is still valid."""
    warnings: list[str] = []
    try:
        write_sample(workspace, f"{json.dumps(reading.to_json(), indent=2)}\n".encode())
    except (OSError, TidelampError) as error:
        warnings.append(f"the sample was not saved: {describe(error)}")
    if settings.get(BRIDGE) and workspace.keeping is not Keeping.PRIVATE and workspace.is_available():
        try:
            _bridge(workspace, reading)
        except (OSError, TidelampError) as error:
            warnings.append(f"the bridge wrote nothing: {describe(error)}")
    return warnings


def _bridge(workspace: Workspace, reading: Reading) -> None:
    """Copy the reading to `medulla.last_coherence` in the project's `data/state.json`.

    That file is another program's. The value is spliced into its text, so every other byte stays.
    """
    path = workspace.path.joinpath(*BRIDGED_STATE)
    raw = read_plain(path, max_megabytes=16) or b"{}\n"
    encoding, mark = journal_encoding(BytesIO(raw))
    encoding = encoding if mark else json.detect_encoding(raw)
    try:
        text = raw.removeprefix(mark).decode(encoding)
        value = _with_value(parse_json(text), ("medulla", "last_coherence"), reading.to_json())
        text = splice_json(text, value, compact=True)
    except ValueError as error:
        raise InputError(f"{path} is left as it is, because {error}; correct it") from None
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, mark + text.encode(encoding))


def _with_value(holder: Any, keys: tuple[str, ...], value: object) -> object:
    """Return a copy of a JSON value that has `value` under the nested `keys`."""
    if not keys:
        return value
    if not isinstance(holder, dict | None):
        raise InputError(f"what should hold {keys[0]} is not a JSON object")
    members = cast("dict[str, Any]", holder or {})
    return members | {keys[0]: _with_value(members.get(keys[0]), keys[1:], value)}
