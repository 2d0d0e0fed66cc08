"""Reads TOML as people type and save it."""

import re
import tomllib
from typing import Any

from ..errors import InputError, describe
from .decoding import decode
from .text import one_line


def toml_text(raw: bytes) -> str:
    """Return the text for a parser: with `\\n` line ends, and without the no-break spaces of pasted keys."""
    try:
        text = decode(raw, "it")
    except InputError:  # a comment in some other code page must not cost the user the whole file
        text = raw.decode("utf-8-sig", "replace")
    return re.sub(
        "(?m)^[^\"'#\n]*", lambda start: start[0].replace("\xa0", " "), re.sub(r"\r\n?", "\n", text)
    )


def parse_toml(raw: bytes) -> dict[str, Any]:
    """Return the tables in `raw`, or raise an `InputError` that quotes the line at fault."""
    text = toml_text(raw)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = one_line(text.split("\n")[int(line[1]) - 1] if line else text.strip().rpartition("\n")[2], 60)
        raise InputError(f"it is not valid TOML: {describe(error)}; correct `{shown}`") from None
