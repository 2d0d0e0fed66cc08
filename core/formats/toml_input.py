"""TOML that someone typed."""

import re
from typing import Any

from ..errors import InputError, describe
from .released_text import decode
from .text import one_line


def with_plain_spaces(text: str) -> str:
    """No-break spaces around a key, as in text pasted from the web, become spaces."""
    return re.sub("(?m)^[^\"'#\n]*", lambda start: start[0].replace("\xa0", " "), text)


def parse_toml(raw: bytes) -> dict[str, Any]:
    """The tables in `raw`, or an `InputError` that quotes the line at fault."""
    import tomllib

    text = with_plain_spaces(decode(raw))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        shown = one_line(text.split("\n")[int(line[1]) - 1] if line else text.strip().rpartition("\n")[2], 60)
        raise InputError(f"it is not valid TOML: {describe(error)}; correct `{shown}`") from None
