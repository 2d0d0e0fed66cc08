"""What the latest check of a repository found, for the menu. The tray imports this, so it stays light."""

import json
from pathlib import Path
from typing import NamedTuple

from ....files import write_atomically
from ....folders import Folders
from ....json_input import parse_json
from ....text import one_line
from ..summary import memory_folder


class LatestCheck(NamedTuple):
    checked_at: float
    repeats: tuple[tuple[str, int, str], ...]  # each with its path, line and advice


def load_latest(folders: Folders, workspace: Path) -> LatestCheck | None:
    """Of the nearest folder at or above `workspace` that was checked, with paths from `workspace`."""
    for root in (workspace, *workspace.parents):
        try:
            checked_at, rows = parse_json(_file(folders, root).read_text("utf-8"))
            repeats = tuple(
                ((root / path).relative_to(workspace).as_posix(), int(line), one_line(str(advice)))
                for path, line, advice in rows
                if (root / path).is_relative_to(workspace)
            )
            return LatestCheck(float(checked_at), repeats)
        except (OSError, ValueError, TypeError, OverflowError):
            continue
    return None


def save_latest(folders: Folders, root: Path, target: Path, latest: LatestCheck) -> None:
    """What an earlier check found outside `target` stays."""
    earlier = load_latest(folders, root) if _file(folders, root).exists() else None
    kept = [row for row in (earlier.repeats if earlier else ()) if not (root / row[0]).is_relative_to(target)]
    write_atomically(_file(folders, root), json.dumps([latest.checked_at, [*latest.repeats, *kept]]).encode())


def _file(folders: Folders, root: Path) -> Path:
    return memory_folder(folders, root) / "repeats.json"
