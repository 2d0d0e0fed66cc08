"""Journals and trees of files for tests."""

import os
from datetime import datetime

from tidelamp.core.features.journal.entries import JournalReader
from tidelamp.core.features.journal.moving import move_journal
from tidelamp.core.features.journal.watcher import JournalWatcher
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.features.workspaces.watcher import look_at_workspaces
from tidelamp.core.features.workspaces.workspace import Keeping
from tidelamp.core.formats.times import iso_utc
from tidelamp.core.store.settings import Settings

NOW = datetime.fromisoformat("2026-03-02T09:41:07Z").timestamp()
READING = "COHERENT 0.539 | recency=0.75 energy=0.25 rhythm=0.18 chrono=0.75"


def entry(when, note=""):
    return f"## {iso_utc(when)} | {READING}" + (f" — {note}\n" if note else "\n")


def write_journal(folder, content):
    journal = folder / "memory" / "pulse_log.md"
    journal.parent.mkdir(parents=True, exist_ok=True)
    journal.write_bytes(content.encode() if isinstance(content, str) else content)
    return journal


def read_pulses(workspace):
    """Every pulse in the journal, oldest first."""
    return sorted(JournalReader(workspace.journal).pulses(), key=lambda pulse: pulse.time)


def add_private(folders, folder):
    workspaces = Workspaces(folders)
    move_journal(workspaces.add(folder), Keeping.PRIVATE)
    return workspaces.active()


def touch(folder, *names, at=None):
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        if at is not None:
            os.utime(path, (at, at))


def snapshot(folder):
    """Every name under `folder`, with its time and content."""
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def look_at_journals(folders, now):
    """The views as a command gets them."""
    return JournalWatcher(folders).poll(look_at_workspaces(folders, now), now, Settings())
