"""Reads the list of projects, and the project of a kept pulse, as releases 0.1.0 and 0.2.0 wrote them.

Both stored a path as the text that it was in the writer's locale. Release 0.2.0 added its bytes in
`path_bytes`. Each function returns today's form, in which a path is its bytes read as UTF-8.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

InUse = Callable[[str], bool]  # it tells whether a path, in today's form, has a folder or a journal


def upgrade_list(saved: Any, is_in_use: InUse) -> dict[str, Any]:
    """Convert version 1 of `workspaces.json`. Damage raises `ValueError`, `LookupError` or `TypeError`."""
    projects: dict[str, dict[str, Any]] = {}
    active = None
    for row in saved["workspaces"]:
        path = _path_in(row, is_in_use)
        if row["private"] or path not in projects:  # a folder that was added in two locales has two rows
            keeping = "private" if row["private"] else None
            projects[path] = {"standing": "added", "keeping": keeping, "is_mount": row["is_mount"]}
        if row["path"] == saved["active"] and row.get("path_bytes") == saved.get("active_bytes"):
            active = path
    for key, keeping in (("removed", None), ("private_folders", "private")):
        for row in saved.get(key, ()):
            project = projects.setdefault(_path_in(row, is_in_use), {})
            project.update(keeping=keeping, identity=row.get("identity"))
    return {"version": 2, "active": active, "projects": projects}


def upgrade_pulse_project(row: Any, is_in_use: InUse) -> dict[str, Any]:
    """Convert the `workspace` member of a pulse in the queue."""
    keeping = "private" if row["private"] else "folder"
    return {"path": _path_in(row, is_in_use), "keeping": keeping, "is_mount": row["is_mount"]}


def _path_in(row: Any, is_in_use: InUse) -> str:
    """Return the row's path. Text alone may come from any locale, so the reading that is in use wins."""
    if "path_bytes" in row:
        return bytes.fromhex(row["path_bytes"]).decode(errors="surrogateescape")
    text, readings = row["path"], list[str]()
    if text.isascii() or sys.platform in ("win32", "darwin"):
        return text
    for encoding in ("utf-8", sys.getfilesystemencoding(), "latin-1", "iso8859-15"):
        with suppress(UnicodeError):
            readings.append(text.encode(encoding, "surrogateescape").decode(errors="surrogateescape"))
    return next(filter(is_in_use, readings), readings[0])
