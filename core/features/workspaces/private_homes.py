"""Where private workspaces keep their files, and how those follow a folder that was renamed or moved."""

import json
import os
from binascii import crc32
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...files import write_atomically
from ...folders import Folders
from ...json_input import parse_json
from ...locks import FileLock
from ...stalls import answers
from .folder_identity import Identity, identify, status_of
from .stored_paths import is_folder, path_fields, path_from_fields


def key_of(path: Path) -> str:
    letters = "".join(letter for letter in path.name if letter.isascii() and letter.isalnum())
    return f"{letters[:40] or 'workspace'}-{crc32(os.fsencode(path)):08x}"


def private_home(folders: Folders, path: Path) -> Path:
    return folders.data / "private" / key_of(path)


class PrivateFolder(NamedTuple):
    """A folder that was added as private. It is remembered after `workspace remove`, as its journal is."""

    path: Path
    identity: Identity | None = None  # None if it was out of reach ever since identities were recorded

    @classmethod
    def from_json(cls, saved: Any) -> "PrivateFolder":
        identity = saved["identity"]
        return cls(path_from_fields(saved), identity and Identity(*identity))

    def to_json(self) -> dict[str, Any]:
        return {**path_fields(self.path), "identity": self.identity}

    def has_left(self) -> bool:
        """Its name leads nowhere, or is only a link."""
        return answers(self.path) and (os.path.islink(self.path) or not os.path.isdir(self.path))

    def is_now(self, folder: Path) -> bool:
        return folder != self.path and self.identity is not None and self.identity.is_of(folder)

    def seems_to_be(self, folder: Path, journal: Path) -> bool:
        """For when identities cannot tell: none was recorded, or `folder` is on another disk."""
        found, written = identify(folder), status_of(journal)
        if not (found and written and self.has_left() and _holds_anything(self.path.parent)):
            return False  # an unplugged disk leaves no parent, or an empty one
        if self.identity:
            return folder.name == self.path.name and found.device != self.identity.device
        status = status_of(folder)
        is_near = folder.name == self.path.name or folder.parent == self.path.parent
        # It was there at the last pulse, and has had a change, such as a new name, since.
        return bool(is_near and status and found.born_at <= written.st_mtime <= status.st_ctime)


def _holds_anything(folder: Path) -> bool:
    with suppress(OSError):
        return is_folder(folder) and bool(os.listdir(folder))
    return False


def move_home(folders: Folders, old: Path, new: Path) -> None:
    """Give `new` the journal of `old`, and the pulses and copies that the queue holds for it."""
    queue = folders.data / "pulses"
    with FileLock(queue / "lock"):
        with suppress(FileNotFoundError):  # it has no pulse yet, or an interrupted move got this far
            private_home(folders, old).rename(private_home(folders, new))
        for file in list(queue.glob(f"*/{key_of(old)}-private.*")):
            file.replace(file.with_name(file.name.replace(key_of(old), key_of(new), 1)))
        for file in list(queue.glob("*/*.json")):
            with suppress(ValueError, LookupError, TypeError):  # the queue reports a damaged one
                saved = parse_json(file.read_bytes())
                if path_from_fields(saved["workspace"], lambda path: path == old) == old:
                    private = saved["workspace"]["private"] or file.parent.name == "waiting"
                    saved["workspace"] = {**path_fields(new), "private": private, "is_mount": False}
                    write_atomically(file, json.dumps(saved).encode())
