"""The few lines of the latest scan that the tray shows. The tray imports this, so it stays light."""

import os
import zlib
from pathlib import Path
from typing import NamedTuple

from ...folders import Folders
from ...json_input import parse_json
from ...stalls import real_path
from ...text import one_line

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
