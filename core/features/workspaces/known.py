"""The format of `workspaces.json`: every project that Tidelamp knows, and where some have moved."""

import json
import os
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ...system.folders import Folders
from .folder_identity import Identity
from .private_homes import private_home
from .stored_paths import is_folder, path_fields, path_from_fields
from .workspace import Keeping

FORMAT_VERSION = 1


class Standing(StrEnum):
    ADDED = "added"
    SEEN = "seen"  # a repository that was not added, in which a pulse was logged or an agent worked
    UNLISTED = "unlisted"  # removed, or a folder that was only named for a pulse; the history still reads it


class KnownProject(NamedTuple):
    path: Path
    standing: Standing
    keeping: Keeping | None = None  # None until a flag or a pulse has settled it
    identity: Identity | None = None
    is_mount: bool = False
    seen_at: float = 0


class Move(NamedTuple):
    old: Path
    new: Path
    time: float  # when it was noticed

    def applied_to(self, path: Path) -> Path:
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path


class KnownProjects:
    def __init__(self) -> None:
        self.by_path: dict[Path, KnownProject] = {}
        self.active: Path | None = None
        self.moves: list[Move] = []

    def paths(self, standing: Standing) -> list[Path]:
        return [path for path, each in self.by_path.items() if each.standing is standing]

    def encode(self) -> bytes:
        rows = [_as_row(each) for each in self.by_path.values()]
        active = path_fields(self.active) if self.active else {"path": ""}
        saved = {
            "version": FORMAT_VERSION,
            **{key.replace("path", "active"): value for key, value in active.items()},
            "workspaces": [row for row in rows if row["standing"] is Standing.ADDED],
            "others": [row for row in rows if row["standing"] is not Standing.ADDED],
            "moves": [
                {**path_fields(old), "to": path_fields(new), "time": at} for old, new, at in self.moves
            ],
        }
        return json.dumps(saved, indent=2).encode()


def _as_row(known: KnownProject) -> dict[str, Any]:
    private = bool(known.keeping and known.keeping.is_in_data_folder)
    return {**known._asdict(), **path_fields(known.path), "private": private}


def decode_known(folders: Folders, saved: Any) -> KnownProjects:
    """Read the file as any release wrote it. Damage raises `ValueError`, `LookupError` or `TypeError`."""

    def is_in_use(path: Path) -> bool:
        return os.path.isdir(private_home(folders, path)) or is_folder(path)

    known = KnownProjects()
    for row in (*saved["workspaces"], *saved.get("others", ())):
        path = path_from_fields(row, is_in_use)
        keeping = row.get("keeping") or (Keeping.PRIVATE if row["private"] else None)
        if keeping or path not in known.by_path:  # a folder that was added in two locales has two rows
            known.by_path[path] = KnownProject(
                path,
                Standing(row.get("standing", Standing.ADDED)),
                Keeping(keeping) if keeping else None,
                _identity_in(row),
                bool(row["is_mount"]),
                float(row.get("seen_at", 0)),
            )
        if row["path"] == saved["active"] and row.get("path_bytes") == saved.get("active_bytes"):
            known.active = path
    # Release 0.2.0 kept these two lists in place of `others`.
    for key, keeping in (("removed", None), ("private_folders", Keeping.PRIVATE)):
        for row in saved.get(key, ()):
            path = path_from_fields(row, is_in_use)
            earlier = known.by_path.get(path, KnownProject(path, Standing.UNLISTED))
            known.by_path[path] = earlier._replace(keeping=keeping, identity=_identity_in(row))
    for row in saved.get("moves", ()):
        known.moves.append(Move(path_from_fields(row), path_from_fields(row["to"]), float(row["time"])))
    return known


def _identity_in(row: Any) -> Identity | None:
    return Identity(*row["identity"]) if row.get("identity") else None
