"""Reads TOML as people type and save it."""

import re
import tomllib
from typing import Any

from ..errors import InputError, describe
from .decoding import decode
from .text import one_line


def tidied(text: str) -> str:
    """Return the text with `\\n` line ends, and with plain spaces for no-break ones around a pasted key."""
    text = re.sub(r"\r\n?", "\n", text)
    return re.sub("(?m)^[^\"'#\n]*", lambda start: re.sub("[\xa0\udca0]", " ", start[0]), text)


def parse_toml(raw: bytes) -> dict[str, Any]:
    """Return the tables in `raw`, or raise an `InputError` that quotes the line at fault."""
    try:
        text = tidied(decode(raw, "it"))
    except InputError:  # a comment in some other code page must not cost the user the whole file
        text = tidied(raw.decode("utf-8-sig", "replace"))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = one_line(text.split("\n")[int(line[1]) - 1] if line else text.strip().rpartition("\n")[2], 60)
        raise InputError(f"it is not valid TOML: {describe(error)}; correct `{shown}`") from None
