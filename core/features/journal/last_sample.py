"""`data/last_coherence.json`, the last deliberate sample. Looking in the background never writes it."""

import json
from typing import Any, NamedTuple, cast

from ...errors import InputError, TidelampError, describe
from ...formats.json_input import parse_json
from ...store.settings import Settings
from ..workspaces.git_sharing import hide_file
from ..workspaces.plain_files import make_folder_for, read_plain, replace_plain
from ..workspaces.workspace import Keeping, Workspace
from .entries import split_time
from .reading import Reading
from .settings import BRIDGE


class LastSample(NamedTuple):
    sampled_at: float | None = None
    content: bytes | None = None  # None if there is no such file, or it cannot be read
    problems: tuple[str, ...] = ()


def read_last_sample(workspace: Workspace) -> LastSample:
    try:
        content = read_plain(workspace.last_sample, max_megabytes=1)
    except (OSError, TidelampError) as error:
        return LastSample(problems=(f"the last sample is ignored: {describe(error)}",))
    if content is None:
        return LastSample()
    try:
        return LastSample(_sampled_at(parse_json(content)), content)
    except ValueError as error:
        problem = (
            f"{workspace.last_sample} is damaged and ignored: {describe(error)}; the next pulse replaces it"
        )
        return LastSample(None, content, (problem,))


def _sampled_at(sample: object) -> float:
    fields = cast("dict[str, Any]", sample) if isinstance(sample, dict) else {}
    stamp = next((value for key, value in fields.items() if key.strip().lower() == "sampled_at"), None)
    if not isinstance(stamp, str) or not (parsed := split_time(stamp.strip())):
        raise InputError("it has no time in sampled_at")
    return parsed[0]


def write_sample(workspace: Workspace, content: bytes) -> None:
    make_folder_for(workspace.last_sample, private=workspace.private)
    hide_file(workspace, workspace.last_sample)
    replace_plain(workspace.last_sample, content, private=workspace.private)


def save_sample(workspace: Workspace, reading: Reading, settings: Settings) -> list[str]:
    """Record a deliberate sample. What fails comes back as warnings, because the reading still stands."""
    warnings: list[str] = []
    try:
        content = json.dumps(reading.to_json(), indent=2) + "\n"
        write_sample(workspace, content.encode())
    except (OSError, TidelampError) as error:
        warnings.append(f"the sample was not saved: {describe(error)}")
    if settings.get(BRIDGE) and workspace.keeping is not Keeping.PRIVATE and workspace.is_available():
        try:
            from .bridge import bridge_reading  # in a tray whose files were just replaced, this fails too

            bridge_reading(workspace, reading)
        except (OSError, TidelampError) as error:
            warnings.append(f"the bridge wrote nothing: {describe(error)}")
    return warnings
