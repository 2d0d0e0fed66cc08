"""What the menu shows of the latest scan and the latest check. The tray imports this, so it stays light."""

import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple

from ...formats.json_input import parse_json
from ...formats.text import one_line
from ...system.files import write_atomically
from ...system.folders import Folders
from ...system.stalls import real_path

SHOWN_FINDINGS = 5


class Headline(NamedTuple):
    path: str  # relative to the workspace
    line: int
    title: str
    score: float
    safe: bool


class Summary(NamedTuple):
    scanned_at: float
    question: str
    total: int
    findings: tuple[Headline, ...]


class LatestCheck(NamedTuple):
    checked_at: float
    repeats: tuple[tuple[str, int, str], ...]  # each with its path, line and advice


def memory_folder(folders: Folders, workspace_path: Path | str) -> Path:
    """Where everything that Patterns knows about one workspace is kept."""
    real = Path(os.path.normcase(real_path(workspace_path)))
    name = "".join(letter for letter in real.name if letter.isascii() and letter.isalnum())[:40]
    return folders.data / "patterns" / f"{name}-{zlib.crc32(bytes(real)):08x}{zlib.adler32(bytes(real)):08x}"


def summary_path(folders: Folders, workspace_path: Path | str) -> Path:
    return memory_folder(folders, workspace_path) / "summary.json"


def load_summary(folders: Folders, workspace_path: Path | str) -> Summary | None:
    """None if the workspace was never scanned, or its summary cannot be read."""
    try:
        saved = parse_json(summary_path(folders, workspace_path).read_bytes())
        findings = tuple(
            Headline(one_line(str(path)), int(line), one_line(str(title)), float(score), safe is True)
            for path, line, title, score, safe in saved["findings"]
        )
        question = one_line(str(saved["question"]))
        return Summary(float(saved["scanned_at"]), question, int(saved["total"]), findings)
    except (OSError, ValueError, TypeError, KeyError, OverflowError):
        return None


def load_latest(folders: Folders, workspace: Path) -> LatestCheck | None:
    """Of the nearest folder at or above `workspace` that was checked, with paths from `workspace`."""
    for root in (workspace, *workspace.parents):
        try:
            checked_at, rows = parse_json(_check_path(folders, root).read_text("utf-8"))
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
    earlier = load_latest(folders, root) if _check_path(folders, root).exists() else None
    kept = [row for row in (earlier.repeats if earlier else ()) if not (root / row[0]).is_relative_to(target)]
    write_atomically(
        _check_path(folders, root), json.dumps([latest.checked_at, [*latest.repeats, *kept]]).encode()
    )


def _check_path(folders: Folders, root: Path) -> Path:
    return memory_folder(folders, root) / "repeats.json"
