"""Keeps pulses in the data folder on their way into a journal, and copies of them afterwards.

A pulse is saved as a file in `waiting` before the journal is touched. Once it is in the journal, that file
moves to `landed`, where it tells Undo how things were before.

Each journal also has one file in `copies`, with every pulse that was logged or undone, so that those which
it loses can be restored. They are in the order of events, whatever the clock said, and are kept for 30 days
of logging.
"""

import errno
import json
import os
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...beliefs.moment import is_clock_leap, surely_older_than
from ...formats.json_input import parse_json
from ...formats.text import count_of
from ...formats.times import DAY
from ...system.data_folder import make_private_folder
from ...system.files import write_atomically
from ...system.folders import Folders
from ..workspaces.plain_files import sync_folder
from ..workspaces.registry import Workspaces
from ..workspaces.workspace import Keeping, Workspace, queue_folder, workspace_from_fields
from .entries import Pulse, format_entry, parse_line
from .reading import Reading
from .writer import Append

KEPT_SECONDS = 30 * DAY
WAITING, _LANDED = "waiting", "landed"
WRITTEN_FILES = 20  # so many are kept for Undo
_RESERVE_BYTES = 64 * 1024


class QueuedPulse(NamedTuple):
    """Holds all that is needed to write a pulse exactly once, and to undo that."""

    workspace: Workspace
    time: float
    note: str
    energy_24h: float
    reading: Reading | None = None  # None until the journal can be read
    append: Append | None = None  # set from just before the journal is written to
    earlier_sample: bytes | None = None  # last_coherence.json as the pulse found it
    name: str = ""

    def as_pulse(self) -> Pulse:
        label, strength = (self.reading.label, self.reading.strength) if self.reading else (None, None)
        return Pulse(self.time, label, strength, self.note)

    def encode(self) -> str:
        """Return the text of its file, in which bytes are hexadecimal."""
        saved = self._asdict() | {"version": 1, "workspace": self.workspace.to_fields()}
        saved["reading"] = self.reading and self.reading._asdict()
        saved["append"] = self.append and self.append._asdict()
        return json.dumps(saved, default=bytes.hex)

    def save(self) -> None:
        """Save it among the waiting pulses."""
        write_atomically(make_private_folder(self._queue / WAITING) / self.name, self.encode().encode())

    def keep(self) -> None:
        """Save it so that it survives a power cut. On a full disk, delete the reserve to make room.

        A file that it already has is left, because the append that is planned there may have been made.
        """
        try:
            if not os.path.exists(self._queue / WAITING / self.name):
                self.save()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not (self._queue / "reserve").exists():
                raise
            (self._queue / "reserve").unlink()
            self.save()
        sync_folder(self._queue / WAITING)

    def mark_written(self) -> None:
        """Take it out of the waiting pulses now that it is in its journal, and save its copy.

        Then delete the files of all but the latest written pulses, and renew the reserve for a full disk.
        """
        landed, reserve = self._queue / _LANDED, self._queue / "reserve"
        try:
            (self._queue / WAITING / self.name).replace(make_private_folder(landed) / self.name)
        except OSError:
            with suppress(OSError):  # if it stays, the next attempt finds its line in the journal
                self.forget()
        with suppress(OSError):  # `load_copies` adds this pulse, and does so again if the save fails
            save_copies(self.workspace, load_copies(self.workspace))
        with suppress(OSError):
            for old in _names(landed)[:-WRITTEN_FILES]:
                (landed / old).unlink(missing_ok=True)
            if not reserve.exists():
                write_atomically(reserve, os.urandom(_RESERVE_BYTES))  # zeros might be compressed away

    def forget(self) -> None:
        """Delete its file."""
        for stage in (WAITING, _LANDED):
            with suppress(FileNotFoundError, NotADirectoryError):
                (self._queue / stage / self.name).unlink()

    @property
    def _queue(self) -> Path:
        return queue_folder(self.workspace.folders)


def decode_pulse(folders: Folders, name: str, text: str | bytes) -> QueuedPulse:
    """Return the pulse that `QueuedPulse.encode` stored, or raise an error if any field is damaged."""
    saved = parse_json(text)
    workspace = workspace_from_fields(folders, saved["workspace"])
    # msgspec checks each field of a named tuple only if it is given as a list.
    reading = saved["reading"] and list(Reading(**saved["reading"]))
    append = saved["append"] and [saved["append"]["offset"], bytes.fromhex(saved["append"]["content"])]
    fields = [saved["time"], saved["note"], saved["energy_24h"], reading, append]
    checked = msgspec.convert(fields, tuple[float, str, float, Reading | None, Append | None])
    earlier = None if saved["earlier_sample"] is None else bytes.fromhex(saved["earlier_sample"])
    return QueuedPulse(workspace, *checked, earlier, name)


def new_name(folders: Folders) -> str:
    """Return a file name that sorts by arrival, also after the clock was set back."""
    stamps = (name[:20] for stage in (WAITING, _LANDED) for name in _names(queue_folder(folders) / stage))
    latest = max((int(stamp) for stamp in stamps if stamp.isdecimal()), default=0)
    return f"{max(time.time_ns(), latest + 1):020}-{os.urandom(4).hex()}.json"


def all_waiting(folders: Folders) -> list[QueuedPulse]:
    """Return the pulses that are not yet in a journal, each with its project as that is now."""
    return [each._replace(workspace=_destination(each.workspace)) for each in _read(folders, WAITING)[0]]


def waiting_for(workspace: Workspace) -> list[QueuedPulse]:
    return of_workspace(workspace, all_waiting(workspace.folders))


def all_written(folders: Folders, except_names: Collection[str] = ()) -> list[QueuedPulse]:
    """Return the latest pulses that were written to any journal."""
    return _read(folders, _LANDED, except_names)[0]


def unreadable_files(folders: Folders) -> list[Path]:
    """Return the files of waiting pulses that cannot be read. They are left as they are."""
    return _read(folders, WAITING)[1]


def of_workspace(workspace: Workspace, pulses: list[QueuedPulse]) -> list[QueuedPulse]:
    return [pulse for pulse in pulses if pulse.workspace.path == workspace.path]


def _destination(workspace: Workspace) -> Workspace:
    """Return a pulse's project as it is now, or the default one if it was removed and is gone."""
    workspaces = Workspaces(workspace.folders)
    present = workspaces.as_it_is_now(workspace)
    is_out_of_reach = not (workspaces.problem or present.has_files_in_reach())
    return workspaces.default if is_out_of_reach and present.path in workspaces.removed() else present


def _read(folders: Folders, stage: str, skip: Collection[str] = ()) -> tuple[list[QueuedPulse], list[Path]]:
    """Return the pulses in one of the queue's two folders, and the files there that cannot be read."""
    folder, pulses, unreadable = queue_folder(folders) / stage, list[QueuedPulse](), list[Path]()
    for name in (each for each in _names(folder) if each not in skip):
        try:
            pulses.append(decode_pulse(folders, name, (folder / name).read_bytes()))
        except FileNotFoundError:
            pass  # another process has just written it
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            unreadable.append(folder / name)
    return pulses, unreadable


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    return []


def waiting_problem(workspace: Workspace, count: int) -> str:
    return f"{count_of(count, 'pulse')} kept until {workspace.journal} can be written"


class PulseCopy(msgspec.Struct, frozen=True):
    """Holds a pulse's line as it was logged or undone."""

    name: str  # that of its file in the queue
    made_at: float
    line: str
    undone: bool = False
    left_out: bool = False  # the user knows that it is lost, and wants to hear no more
    queued: str | None = None  # an undone pulse's file from the queue, for logging it again
    twins: int = 0  # how many identical lines the undo left in the journal

    @property
    def pulse(self) -> Pulse:
        return parse_line(self.line)

    def is_recent(self, now: float) -> bool:
        """Tell whether it is under 30 days old, or the clock has leapt since it was made."""
        return now - self.made_at <= KEPT_SECONDS or is_clock_leap(self.made_at, now)


def load_copies(workspace: Workspace) -> list[PulseCopy]:
    """Return the saved copies, and one for each written pulse in the queue that has none yet."""
    copies: list[PulseCopy] = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for row in workspace.copies_file.read_bytes().splitlines():
            with suppress(ValueError):  # a damaged row costs no other
                copy = msgspec.convert(parse_json(row), PulseCopy)
                parse_line(copy.line)
                copies.append(copy)
    for pulse in of_workspace(workspace, all_written(workspace.folders, {copy.name for copy in copies})):
        # A repository gets a journal in the data folder only if its folder has none. So a pulse that was
        # written to the folder before that has been lost, and belongs in the new journal.
        is_its_own = pulse.workspace.private == workspace.private or workspace.keeping is Keeping.DATA_FOLDER
        if pulse.reading and is_its_own:
            copies.append(PulseCopy(pulse.name, pulse.time, format_entry(pulse.reading, pulse.note)))
    return copies


def save_copies(workspace: Workspace, copies: list[PulseCopy]) -> None:
    """Save the copies that have not expired. The caller has held the project's lock since loading them."""
    times = [copy.made_at for copy in copies]
    limit = surely_older_than(KEPT_SECONDS, times, now=times[-1] if times else 0)
    # The newest stay in any case, because `load_copies` would bring them back from the queue.
    expired = len(list(takewhile(lambda when: when < limit, times[:-WRITTEN_FILES])))
    rows = (json.dumps(msgspec.to_builtins(copy)) + "\n" for copy in copies[expired:])
    make_private_folder(workspace.copies_file.parent)
    write_atomically(workspace.copies_file, "".join(rows).encode())
