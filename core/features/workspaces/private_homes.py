"""Where a project's files lie in the data folder, and how they follow it to a new path."""

import json
import os
from binascii import crc32
from contextlib import suppress
from pathlib import Path

from ...formats.json_input import parse_json
from ...system.files import write_atomically
from ...system.folders import Folders
from .stored_paths import path_fields, path_from_fields


def key_of(path: Path) -> str:
    letters = "".join(letter for letter in path.name if letter.isascii() and letter.isalnum())
    return f"{letters[:40] or 'workspace'}-{crc32(os.fsencode(path)):08x}"


def private_home(folders: Folders, path: Path) -> Path:
    return folders.data / "private" / key_of(path)


def queue_folder(folders: Folders) -> Path:
    return folders.data / "pulses"


def move_home(folders: Folders, old: Path, new: Path) -> None:
    """Give `new` the journal of `old`, and the queue's pulses and copies for it. Hold the queue's lock."""
    queue = queue_folder(folders)
    with suppress(FileNotFoundError):  # it has no journal there, or an interrupted move got this far
        private_home(folders, old).rename(private_home(folders, new))
    for file in list(queue.glob(f"copies/{key_of(old)}*")):
        if file.suffix != ".lock":
            file.replace(file.with_name(file.name.replace(key_of(old), key_of(new), 1)))
    for file in list(queue.glob("*/*.json")):
        with suppress(ValueError, LookupError, TypeError):  # the queue reports a damaged one
            saved = parse_json(file.read_bytes())
            if path_from_fields(saved["workspace"], lambda path: path == old) == old:
                saved["workspace"].pop("path_bytes", None)
                saved["workspace"] |= {**path_fields(new), "is_mount": False}
                write_atomically(file, json.dumps(saved).encode())
