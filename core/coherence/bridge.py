"""The opt-in copy of a reading to `medulla.last_coherence` in the workspace's `data/state.json`.

The file is another program's. The value is spliced into its text, so every other byte stays as it was.
"""

import json
import re
from typing import NamedTuple

from ..errors import InputError
from ..json_input import parse_json
from ..text import sniff_encoding
from .plain_files import read_plain, replace_plain
from .reading import Reading
from .workspaces import BRIDGED_STATE, Workspace

_MAX_MEGABYTES = 16
_KEYS = ("medulla", "last_coherence")
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    key_start: int
    value_start: int
    value_end: int


def bridge_reading(workspace: Workspace, reading: Reading) -> None:
    path = workspace.path.joinpath(*BRIDGED_STATE)
    raw = read_plain(path, _MAX_MEGABYTES) or b"{}\n"
    encoding, mark = sniff_encoding(raw)
    try:
        text = raw[len(mark) :].decode(encoding)
        parse_json(text)
        text = _with_value(text, len(text) - len(text.lstrip()), _KEYS, reading.to_json())
    except ValueError as error:
        raise InputError(f"{path} is left as it is, because {error}; correct it") from None
    replace_plain(path, mark + text.encode(encoding), private=False)


def _with_value(text: str, start: int, keys: tuple[str, ...], value: object) -> str:
    """`text` with `value` at `keys` below the JSON value that begins at `start`."""
    if not keys or text.startswith("null", start):
        end = json.JSONDecoder().raw_decode(text, start)[1]
        return text[:start] + json.dumps(_nested(keys, value)) + text[end:]
    if text[start] != "{":
        raise InputError(f"what should hold {keys[0]} is not a JSON object")
    members = _members(text, start)
    if found := [member for member in members if member.key == keys[0]]:
        return _with_value(text, found[-1].value_start, keys[1:], value)
    addition = json.dumps(_nested(keys, value))[1:-1]
    if not members:
        return text[: start + 1] + addition + text[start + 1 :]
    indent = text[start + 1 : members[0].key_start] or " "
    return f"{text[: members[-1].value_end]},{indent}{addition}{text[members[-1].value_end :]}"


def _nested(keys: tuple[str, ...], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _members(text: str, start: int) -> list[_Member]:
    """Where each member of the well-formed object at `start` lies."""
    read_value = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    position = _next_token(text, start + 1)
    while text[position] != "}":
        key, key_end = read_value(text, position)
        value_start = _next_token(text, key_end)
        members.append(_Member(key, position, value_start, read_value(text, value_start)[1]))
        position = _next_token(text, members[-1].value_end)
    return members


def _next_token(text: str, position: int) -> int:
    gap = _BETWEEN_TOKENS.match(text, position)
    return gap.end() if gap else position
