"""Reads and saves `data/last_coherence.json`, the last deliberate sample, and its optional bridged copy.

The tray's readings in the background are never saved here.
"""

import json
from codecs import BOM_UTF16_BE, BOM_UTF32_BE
from typing import Any, NamedTuple, cast

from ...errors import InputError, TidelampError, describe
from ...formats.json_input import parse_json
from ...formats.json_splice import splice_json
from ...store.settings import Settings
from ..workspaces.git_sharing import hide_file
from ..workspaces.plain_files import make_folder_for, read_plain, replace_plain
from ..workspaces.workspace import BRIDGED_STATE, Keeping, Workspace
from .entries import split_time
from .reading import BRIDGE, Reading


class LastSample(NamedTuple):
    sampled_at: float | None = None
    content: bytes | None = None  # None if there is no such file, or it cannot be read
    problems: tuple[str, ...] = ()


def read_last_sample(workspace: Workspace) -> LastSample:
    """Read the file. What is wrong with it becomes one of the `problems`."""
    try:
        content = read_plain(workspace.last_sample, max_megabytes=1)
    except (OSError, TidelampError) as error:
        return LastSample(problems=(f"the last sample is ignored: {describe(error)}",))
    if content is None:
        return LastSample()
    try:
        return LastSample(_sampled_at(parse_json(content)), content)
    except ValueError as error:
        problem = f"{workspace.last_sample} is damaged and ignored: {describe(error)}"
        return LastSample(None, content, (f"{problem}; the next pulse replaces it",))


def _sampled_at(sample: object) -> float:
    fields = cast("dict[str, Any]", sample) if isinstance(sample, dict) else {}
    stamp = next((value for key, value in fields.items() if key.strip().lower() == "sampled_at"), None)
    if not isinstance(stamp, str) or not (parsed := split_time(stamp.strip())):
        raise InputError("it has no time in sampled_at")
    return parsed[0]


def write_sample(workspace: Workspace, content: bytes) -> None:
    """Replace the file, and hide it from git unless it is shared."""
    make_folder_for(workspace.last_sample, private=workspace.private)
    hide_file(workspace, workspace.last_sample)
    replace_plain(workspace.last_sample, content, private=workspace.private)


def save_sample(workspace: Workspace, reading: Reading, settings: Settings) -> list[str]:
    """Save a deliberate sample. Failures are returned as warnings, because the reading is still valid."""
    warnings: list[str] = []
    try:
        write_sample(workspace, f"{json.dumps(reading.to_json(), indent=2)}\n".encode())
    except (OSError, TidelampError) as error:
        warnings.append(f"the sample was not saved: {describe(error)}")
    if settings.get(BRIDGE) and workspace.keeping is not Keeping.PRIVATE and workspace.is_available():
        try:
            _bridge(workspace, reading)
        except (OSError, TidelampError) as error:
            warnings.append(f"the bridge wrote nothing: {describe(error)}")
    return warnings


def _bridge(workspace: Workspace, reading: Reading) -> None:
    """Copy the reading to `medulla.last_coherence` in the project's `data/state.json`.

    That file is another program's. The value is spliced into its text, so every other byte stays.
    """
    path = workspace.path.joinpath(*BRIDGED_STATE)
    raw = read_plain(path, max_megabytes=16) or b"{}\n"
    encoding = json.detect_encoding(raw)
    if raw.startswith((BOM_UTF16_BE, BOM_UTF32_BE)):  # else it would be written back in this machine's order
        encoding += "-be"
    try:
        value = _with_value(parse_json(raw), ("medulla", "last_coherence"), reading.to_json())
        mark = "\ufeff" * raw.decode(encoding).startswith("\ufeff")
        text = mark + splice_json(raw.decode(encoding).removeprefix(mark), value, compact=True)
    except ValueError as error:
        raise InputError(f"{path} is left as it is, because {error}; correct it") from None
    replace_plain(path, text.encode(encoding), private=False)


def _with_value(holder: Any, keys: tuple[str, ...], value: object) -> object:
    """Return a copy of a JSON value that has `value` under the nested `keys`."""
    if not keys:
        return value
    if not isinstance(holder, dict | None):
        raise InputError(f"what should hold {keys[0]} is not a JSON object")
    members = cast("dict[str, Any]", holder or {})
    return members | {keys[0]: _with_value(members.get(keys[0]), keys[1:], value)}
