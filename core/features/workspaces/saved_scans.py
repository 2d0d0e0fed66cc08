"""Each workspace's latest scan, kept in the data folder so that a command need not wait for one."""

import json
from contextlib import suppress
from pathlib import Path

from ...errors import TidelampError
from ...formats.json_input import parse_json
from ...formats.times import DAY, HOUR
from ...system.folders import Folders
from ...system.stalls import StalledError, unless_stalled
from .plain_files import read_plain, replace_plain
from .scan import Scan, scan_workspace
from .workspace import Workspace

FRESH_SECONDS = HOUR
QUICK_SCAN_SECONDS = 1.0
_OVERRUN_SECONDS = 0.3  # a scan that is later than this is stuck in one call


def save_scan(folders: Folders, workspace: Workspace, scan: Scan) -> None:
    with suppress(OSError, TidelampError):  # it only saves time
        replace_plain(_file(folders, workspace), json.dumps(scan._asdict()).encode(), private=True)


def load_scan(folders: Folders, workspace: Workspace) -> Scan | None:
    try:
        saved = Scan(**parse_json(read_plain(_file(folders, workspace), 1) or b""))
        return Scan(
            float(saved.scanned_at),
            int(saved.file_count),
            tuple((int(minute), int(files)) for minute, files in saved.recent),
            None if saved.last_change_at is None else float(saved.last_change_at),
            int(saved.unreadable_folders),
            bool(saved.over_limit),
            bool(saved.hurried),
            float(saved.seconds),
        )
    except (OSError, TidelampError, ValueError, TypeError, OverflowError):
        return None


def quick_scan(
    folders: Folders,
    workspace: Workspace,
    now: float,
    patience: float,
    max_seconds: float = QUICK_SCAN_SECONDS,
) -> Scan:
    """The saved scan if it is fresh and took longer than `patience` seconds, else what `max_seconds` find."""
    saved = load_scan(folders, workspace)
    age = now - saved.scanned_at if saved else DAY
    if saved and 0 <= age < FRESH_SECONDS and saved.seconds > patience:
        return saved
    try:
        scan = unless_stalled(
            workspace.path,
            lambda: scan_workspace(folders, workspace, now, max_seconds=max_seconds),
            max_seconds + _OVERRUN_SECONDS,
        )
    except StalledError:
        return saved if saved and 0 <= age < DAY else Scan(now, hurried=True)
    if scan.hurried and saved and not saved.hurried and 0 <= age < DAY:
        return saved
    save_if_news(folders, workspace, scan)
    return scan


def save_if_news(folders: Folders, workspace: Workspace, scan: Scan) -> None:
    """An idle workspace should not keep waking the disk."""
    if saved := load_scan(folders, workspace):
        is_same = scan._replace(scanned_at=saved.scanned_at, seconds=saved.seconds) == saved
        is_news = not (is_same and 0 <= scan.scanned_at - saved.scanned_at < FRESH_SECONDS / 3)
    else:
        is_news = scan.file_count > 0
    if is_news:
        save_scan(folders, workspace, scan)


def _file(folders: Folders, workspace: Workspace) -> Path:
    return folders.data / "scans" / f"{workspace.key}.json"
