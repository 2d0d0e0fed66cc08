"""Pulses on their way into a journal, one file each in the data folder.

A pulse is written here before the journal is touched. Once it has landed, its file moves on to a second
folder, where it tells Undo how things were before.
"""

import errno
import json
import os
import time
from collections.abc import Collection, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...formats.json_input import parse_json
from ...formats.text import count_of
from ...system.files import write_atomically
from ...system.folders import Folders, make_private_folder
from ...system.locks import FileLock
from ..workspaces.plain_files import sync_folder
from ..workspaces.private_homes import queue_folder
from ..workspaces.workspace import Workspace, workspace_fields, workspace_from_fields
from ..workspaces.workspaces import Workspaces
from .entries import Pulse
from .journal import RECENT_PULSES
from .journal_edits import Append
from .reading import Reading

FORMAT_VERSION = 1
LOCK_SECONDS = 30
LANDED_RECORDS = 2 * RECENT_PULSES
_RESERVE_BYTES = 64 * 1024


class QueuedPulse(NamedTuple):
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


class PulseQueue:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self._root = queue_folder(folders)
        self._landed = self._root / "landed"
        self._reserve = self._root / "reserve"
        self.waiting_folder = self._root / "waiting"
        self.copies_folder = self._root / "copies"
        self.lock_file = self._root / "lock"
        self.unreadable: list[Path] = []  # among the files last listed; they are left as they are

    def new_name(self) -> str:
        """A file name that sorts by arrival, also after the clock was set back."""
        stamps = (name[:20] for name in _names(self.waiting_folder) + _names(self._landed))
        latest = max((int(stamp) for stamp in stamps if stamp.isdecimal()), default=0)
        return f"{max(time.time_ns(), latest + 1):020}-{os.urandom(4).hex()}.json"

    @contextmanager
    def locked(self, workspace: Workspace, seconds: float) -> Generator[None]:
        """Each workspace has its own lock, so that a slow one holds up no other.

        All share `lock_file`, which is taken whole while a renamed project's files are moved.
        """
        with (
            FileLock(self.copies_folder / f"{workspace.key}.lock", seconds),
            FileLock(self.lock_file, seconds, shared=True),
        ):
            yield

    def decode(self, name: str, text: str | bytes) -> QueuedPulse:
        saved = parse_json(text)
        if saved["version"] != FORMAT_VERSION:
            raise ValueError("it is from another version")
        place, reading, append, earlier = (
            saved[key] for key in ("workspace", "reading", "append", "earlier_sample")
        )
        return QueuedPulse(
            workspace_from_fields(self.folders, place),
            float(saved["time"]),
            str(saved["note"]),
            float(saved["energy_24h"]),
            Reading(**reading) if reading else None,
            Append(int(append["offset"]), bytes.fromhex(append["content"])) if append else None,
            None if earlier is None else bytes.fromhex(earlier),
            name,
        )

    def waiting(self, workspace: Workspace | None = None) -> list[QueuedPulse]:
        pulses = self._list(self.waiting_folder)
        return of_workspace(workspace, self._readdressed(pulses)) if pulses else []

    def landed(self, workspace: Workspace | None, except_names: Collection[str] = ()) -> list[QueuedPulse]:
        return of_workspace(workspace, self._list(self._landed, except_names))

    def save(self, pulse: QueuedPulse) -> None:
        write_atomically(make_private_folder(self.waiting_folder) / pulse.name, encode_queued(pulse).encode())

    def keep(self, pulse: QueuedPulse) -> None:
        """Save it to last, and on a full disk give up the room that was held back for this."""
        try:
            self.save(pulse)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or not self._reserve.exists():
                raise
            self._reserve.unlink()
            self.save(pulse)
        sync_folder(self.waiting_folder)

    def mark_landed(self, pulse: QueuedPulse) -> None:
        try:
            (self.waiting_folder / pulse.name).replace(make_private_folder(self._landed) / pulse.name)
        except OSError:
            with suppress(OSError):  # left in the queue, it will be found to have landed
                self.forget(pulse)

    def trim_landed(self) -> None:
        with suppress(OSError):
            for old in sorted(os.listdir(self._landed))[:-LANDED_RECORDS]:
                (self._landed / old).unlink(missing_ok=True)
            if not self._reserve.exists():
                write_atomically(self._reserve, os.urandom(_RESERVE_BYTES))  # zeros might be compressed away

    def forget(self, pulse: QueuedPulse) -> None:
        for folder in (self.waiting_folder, self._landed):
            with suppress(FileNotFoundError, NotADirectoryError):
                (folder / pulse.name).unlink()

    def _readdressed(self, pulses: list[QueuedPulse]) -> list[QueuedPulse]:
        """Send each pulse to its project's present journal, or to the default if that is gone and removed."""
        workspaces = Workspaces(self.folders)

        def destination(addressed: Workspace) -> Workspace:
            now = workspaces.as_it_is_now(addressed)
            is_gone = (
                not (workspaces.problem or now.has_files_in_reach()) and now.path in workspaces.removed()
            )
            return workspaces.default if is_gone else now

        return [pulse._replace(workspace=destination(pulse.workspace)) for pulse in pulses]

    def _list(self, folder: Path, except_names: Collection[str] = ()) -> list[QueuedPulse]:
        self.unreadable = []
        names = [name for name in _names(folder) if name not in except_names]
        pulses: list[QueuedPulse] = []
        for name in names:
            try:
                pulses.append(self.decode(name, (folder / name).read_bytes()))
            except FileNotFoundError:
                pass  # another process has just landed it
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                self.unreadable.append(folder / name)
        return pulses


def _names(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except OSError:
        return []


def of_workspace(workspace: Workspace | None, pulses: list[QueuedPulse]) -> list[QueuedPulse]:
    return [pulse for pulse in pulses if workspace is None or pulse.workspace.path == workspace.path]


def waiting_problem(workspace: Workspace, count: int) -> str:
    return f"{count_of(count, 'pulse')} kept until {workspace.journal} can be written"


def encode_queued(pulse: QueuedPulse) -> str:
    workspace, append = pulse.workspace, pulse.append
    saved = {
        "version": FORMAT_VERSION,
        "workspace": workspace_fields(workspace),
        "time": pulse.time,
        "note": pulse.note,
        "energy_24h": pulse.energy_24h,
        "reading": pulse.reading and pulse.reading._asdict(),
        "append": append and {"offset": append.offset, "content": append.content.hex()},
        "earlier_sample": None if pulse.earlier_sample is None else pulse.earlier_sample.hex(),
    }
    return json.dumps(saved)
