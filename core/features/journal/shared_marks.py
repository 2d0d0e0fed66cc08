"""Checksums of the pulses lately logged and undone in a journal, for other home folders to see.

They are extended attributes of the folder above `memory`, so they add no file to the workspace, and outlast a
save by rename and git's removing `memory`. They are hints: where the system has none, every list is empty.
Change them under the journal's lock.
"""

import os
import sys
from binascii import crc32
from contextlib import suppress
from typing import Literal

from ..workspaces.workspace import Workspace
from .entries import Pulse

_KEPT = 150  # two such lists fit in the one block that ext4 allows
Deed = Literal["logged", "undone"]


def mark_of(pulse: Pulse) -> bytes:
    return b"%08x" % crc32(f"{pulse.time:.0f} {pulse.note}".encode())


def read_marks(workspace: Workspace, deed: Deed) -> list[bytes]:
    if sys.platform == "linux":
        with suppress(OSError):
            name = f"user.tidelamp.{deed}"
            return os.getxattr(workspace.journal.parents[1], name, follow_symlinks=False).split()
    return []


def add_mark(workspace: Workspace, deed: Deed, pulse: Pulse) -> None:
    _write(workspace, deed, [*read_marks(workspace, deed), mark_of(pulse)])


def remove_mark(workspace: Workspace, deed: Deed, pulse: Pulse) -> None:
    marks = read_marks(workspace, deed)
    with suppress(ValueError):
        marks.remove(mark_of(pulse))
        _write(workspace, deed, marks)


def _write(workspace: Workspace, deed: Deed, marks: list[bytes]) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            value = b" ".join(marks[-_KEPT:])
            os.setxattr(workspace.journal.parents[1], f"user.tidelamp.{deed}", value, follow_symlinks=False)
