"""Reading the JSON that an agent passes on stdin. It keeps to `os`, as everything in the hook does."""

from __future__ import annotations

import os
import sys

from ...core.activity.spool_files import SpoolFiles
from ...core.git.files import find_work_tree, git_folder_of, main_path
from ...core.system.stalls import mount_responds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_PAYLOAD_BYTES = 16 * 1024 * 1024

_DISCARD_BYTES = 16 * MAX_PAYLOAD_BYTES
_PATIENCE_SECONDS = 2
_ORDINARY_DEPTH = 20


def receive_stdin() -> bytes:
    """Stdin to just past the limit. The rest is discarded, to spare the agent a broken pipe."""
    payload, total = bytearray(), 0
    while total < _DISCARD_BYTES and (chunk := _next_chunk()):
        total += len(chunk)
        if len(payload) <= MAX_PAYLOAD_BYTES:
            payload += chunk
    return bytes(payload)


def accept_payload(raw: bytes, spool: SpoolFiles) -> dict[str, Any]:
    """An empty object for a payload that cannot be used, which is counted for `doctor`."""
    try:
        return parse_payload(raw) if raw.strip() else {}
    except ValueError:
        spool.count_drop()
        return {}


def parse_payload(raw: bytes) -> dict[str, Any]:
    """Raises `ValueError` for anything but a JSON object within the limits."""
    if len(raw) > MAX_PAYLOAD_BYTES:
        raise ValueError("the payload is too large")
    value = _parse_ordinary(raw)
    if value is None:
        from json import detect_encoding

        from ...core.formats.json_input import parse_json

        # A stray byte in a tool's output must not cost the event.
        value = parse_json(raw.decode(detect_encoding(raw), "replace"))
    if type(value) is not dict:
        raise ValueError("the payload is no object")
    return value  # pyright: ignore[reportUnknownVariableType]


class ProjectLocation:
    """Where an agent works. A folder that is not on this machine has only a name."""

    def __init__(self, folder: str) -> None:
        is_folder = os.path.isabs(folder) and mount_responds(folder) and os.path.isdir(folder)
        self.folder = os.path.realpath(folder) if is_folder else ""
        self.work_tree = (find_work_tree(folder) or "") if is_folder else ""
        self.git_folder = git_folder_of(self.work_tree) if self.work_tree else None
        named = main_path(self.work_tree, self.git_folder) or folder
        self.repository = os.path.realpath(named) if is_folder else ""
        # The repository's name, so that a `cd` inside it or a work tree changes nothing.
        name = named.replace("\\", "/").rstrip("/").rpartition("/")[2]
        self.project = name.removesuffix(".git") if self.work_tree else name


def _next_chunk() -> bytes:
    """Nothing from a terminal, a closed stdin, or a caller that falls silent without closing it."""
    try:
        if sys.platform != "win32":
            import select

            if not select.select([0], [], [], _PATIENCE_SECONDS)[0]:
                return b""
        return b"" if os.isatty(0) else os.read(0, 1 << 16)
    except OSError:
        return b""


class _ScannerSettings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = float
    parse_int = parse_constant = int


def _parse_ordinary(raw: bytes) -> Any:
    """Shallow UTF-8 JSON by the standard library's C scanner, or `None` for anything else.

    Importing `json` itself pulls in `re` and `enum`, which would add half again to the hook's time.
    """
    try:
        from _json import make_scanner

        text = raw.strip().decode()
        value, end = make_scanner(_ScannerSettings)(text, 0)  # pyright: ignore[reportArgumentType]
    except Exception:
        return None
    return value if end == len(text) and _is_shallow(value, _ORDINARY_DEPTH) else None


def _is_shallow(value: Any, levels: int) -> bool:
    children = value.values() if hasattr(value, "values") else value if hasattr(value, "append") else ()
    return levels > 0 and all(_is_shallow(child, levels - 1) for child in children)
