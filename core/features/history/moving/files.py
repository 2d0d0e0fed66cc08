"""Adding one folder's files to another's. Doing it a second time changes nothing."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from ....activity.spool_files import SpoolFiles
from ....formats.json_input import parse_json
from ....formats.text_input import as_text
from ....store.database import BAD_DATA_ERRORS
from ....store.settings_file import change_setting, load_settings
from ....system.files import write_atomically
from ....system.folders import Folders, make_private_folder
from ....system.locks import FileLock
from ...journal.journal_edits import append_lines, open_for_append
from ...journal.pulse_queue import LOCK_SECONDS
from ...workspaces.stored_paths import path_fields
from ...workspaces.workspace import JOURNAL, default_path, workspace_at

# Locks, what is made again when needed, and the store, which is merged by rows.
_NOT_CARRIED = (
    r"tidelamp\.db(-.*)?|.*\.lock|control\.sock|history\.html|scans|pulses/(lock|reserve)|spool\.dropped"
    r"|.*/repeats\.db.*|(.*/)?\.(tidelamp-.*\.tmp|DS_Store)"
)
_TAKEN_ONCE = r"(spool|pulses/waiting)/.*"  # a running tray may use one up at any moment
_WRITTEN_BY_HAND = ("settings.toml", "patterns.toml", "schedules")


class FileMerge:
    def __init__(self, source: Path, own: Folders, parts: Sequence[object], earlier_path: Path) -> None:
        self.differing: list[str] = []  # what both had, and could not be combined
        self._source = source
        self._own = own
        self._parts = parts
        # The default workspace lies in the data folder, so its path and its key change.
        self._default = workspace_at(own, default_path(own))
        self._earlier_default = self._default._replace(path=default_path(own._replace(data=earlier_path)))

    def merge(self) -> None:
        if (self._source / "spool").is_dir():
            SpoolFiles(str(self._source)).seal()
        # Pulses come last: their copies would seem lost before the journals are there.
        for child in sorted(self._source.iterdir(), key=lambda child: child.name == "pulses"):
            self._carry(child)

    def _carry(self, path: Path) -> None:
        name = path.relative_to(self._source).as_posix()
        target = self._own.data / name.replace(self._earlier_default.key, self._default.key)
        if re.fullmatch(_NOT_CARRIED, name):
            return
        is_dotfile = path.is_symlink() or (name in _WRITTEN_BY_HAND and self._source.is_symlink())
        if is_dotfile and not (target.exists() or target.is_symlink()):
            make_private_folder(target.parent)
            target.symlink_to(path.resolve())
        elif path.is_dir():
            for child in sorted(path.iterdir()):
                self._carry(child)
        elif path.is_file():
            make_private_folder(target.parent)
            self._carry_file(path, name, target)
            if re.fullmatch(_TAKEN_ONCE, name):
                path.unlink()

    def _carry_file(self, path: Path, name: str, target: Path) -> None:
        content = self._readdressed(path.read_bytes()) if name.startswith("pulses/") else path.read_bytes()
        if not target.exists():
            write_atomically(target, content)
            shutil.copystat(path, target)
        elif content == target.read_bytes():
            pass
        elif path.name == JOURNAL[-1]:
            self._merge_journal(path, target)
        elif name == "workspaces.json":
            self._merge_workspaces(content, target)
        elif name == "settings.toml":
            self._merge_settings(path, target)
        elif name.startswith("schedules/"):
            write_atomically(target.with_stem(f"{target.stem}-earlier"), content)
        elif path.suffix == ".jsonl":
            _merge_copies(content, target)
        elif path.name == "patterns.toml" or path.name == "state.json":
            self.differing.append(name)

    def _readdressed(self, content: bytes) -> bytes:
        with suppress(*BAD_DATA_ERRORS):
            saved = parse_json(content)
            if saved["workspace"]["path"] == str(self._earlier_default.path):
                saved["workspace"] = {**path_fields(self._default.path), "private": True, "is_mount": False}
                return json.dumps(saved).encode()
        return content

    def _merge_journal(self, path: Path, target: Path) -> None:
        workspace = self._default._replace(journal=target)
        with open_for_append(workspace, LOCK_SECONDS) as journal:
            there = Counter(_lines(target))
            lacking: list[str] = []
            for line in _lines(path):
                there[line] -= 1
                if there[line] < 0:
                    lacking.append(line)
            if lacking:
                append_lines(workspace, journal, lacking)

    def _merge_workspaces(self, content: bytes, target: Path) -> None:
        with FileLock(self._own.data / "workspaces.lock"):
            try:
                merged = _both_lists(parse_json(content), parse_json(target.read_bytes()))
            except BAD_DATA_ERRORS:
                self.differing.append(target.name)
            else:
                write_atomically(target, json.dumps(merged, indent=2).encode())

    def _merge_settings(self, path: Path, target: Path) -> None:
        earlier, own = (load_settings(file, lambda: self._parts) for file in (path, target))
        if earlier.problems or own.problems:
            self.differing.append(target.name)
        for key, value in () if own.problems else earlier.settings.chosen.items():
            if key not in own.settings.chosen:
                change_setting(target, key, cast(Any, value), self._parts)
            elif value != own.settings.chosen[key]:
                self.differing.append(key)


def _lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        return [line.removesuffix("\n") for line in as_text(file)]


def _both_lists(earlier: Any, own: Any) -> Any:
    """A folder that is private in either list stays private."""
    merged = dict(own if own["active"] else earlier)
    for key in {key for saved in (earlier, own) for key in saved if isinstance(saved[key], list)}:
        rows = sorted([*earlier.get(key, ()), *own.get(key, ())], key=lambda row: bool(row.get("private")))
        merged[key] = list({row["path"]: row for row in rows}.values())
    return merged


def _merge_copies(content: bytes, target: Path) -> None:
    """In order of time, because Undo takes the last."""

    def made_at(row: bytes) -> float:
        with suppress(*BAD_DATA_ERRORS):
            return float(parse_json(row)["made_at"])
        return 0

    rows = dict.fromkeys([*content.splitlines(), *target.read_bytes().splitlines()])
    write_atomically(target, b"".join(row + b"\n" for row in sorted(rows, key=made_at)))
