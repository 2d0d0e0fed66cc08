"""The opt-in copy of a reading to `medulla.last_coherence` in the workspace's `data/state.json`.

The file is another program's. The value is spliced into its text, so every other byte stays as it was.
"""

import json
from codecs import BOM_UTF16_BE, BOM_UTF32_BE
from typing import Any, cast

from ...errors import InputError
from ...formats.json_input import parse_json
from ...formats.json_splice import splice_json
from ..workspaces.plain_files import read_plain, replace_plain
from ..workspaces.workspace import BRIDGED_STATE, Workspace
from .reading import Reading

_MAX_MEGABYTES = 16
_KEYS = ("medulla", "last_coherence")


def bridge_reading(workspace: Workspace, reading: Reading) -> None:
    path = workspace.path.joinpath(*BRIDGED_STATE)
    raw = read_plain(path, _MAX_MEGABYTES) or b"{}\n"
    encoding = json.detect_encoding(raw)
    if raw.startswith((BOM_UTF16_BE, BOM_UTF32_BE)):  # else it would be written back in this machine's order
        encoding += "-be"
    try:
        value = _with_value(parse_json(raw), _KEYS, reading.to_json())
        mark = "\ufeff" * raw.decode(encoding).startswith("\ufeff")
        text = mark + splice_json(raw.decode(encoding).removeprefix(mark), value, compact=True)
    except ValueError as error:
        raise InputError(f"{path} is left as it is, because {error}; correct it") from None
    replace_plain(path, text.encode(encoding), private=False)


def _with_value(holder: Any, keys: tuple[str, ...], value: object) -> object:
    if not keys:
        return value
    if not isinstance(holder, dict | None):
        raise InputError(f"what should hold {keys[0]} is not a JSON object")
    members = cast("dict[str, Any]", holder or {})
    return members | {keys[0]: _with_value(members.get(keys[0]), keys[1:], value)}
