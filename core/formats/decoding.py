"""Turns the bytes of a file that somebody saved into text, or into the tables of TOML."""

import re
import tomllib
from contextlib import suppress
from typing import Any

from ..errors import InputError, describe
from .text import one_line

# Of the encodings that fit, the first is taken. The library tries the first two only after a byte-order mark.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_MOST_MESS = 1.5  # by default the library rejects short text that is rich in symbols, such as a note
_ANY_MESS = 1000


def encoding_of(raw: bytes, name: object) -> str:
    """Return the codec that reads `raw` and drops its byte-order mark, or refuse the file by its name."""
    # Nearly any bytes pass for UTF-16 with no mark, but real text in it has a NUL in each space or line end.
    may_be_wide = b"\0" in raw
    if not may_be_wide:
        with suppress(UnicodeDecodeError):
            raw.decode()
            return "utf_8_sig"
    from charset_normalizer import from_bytes  # it would cost every tray 2.6 MiB, and few files need it

    encodings, most_mess = (_ENCODINGS, _MOST_MESS) if may_be_wide else (_ENCODINGS[:4], _ANY_MESS)
    fitting = from_bytes(raw, cp_isolation=encodings, threshold=most_mess, preemptive_behaviour=False)
    best = min(fitting, key=lambda each: min(_ENCODINGS.index(each.encoding), 4), default=None)
    if best is None:
        raise InputError(f"{name} is not text in an encoding that Tidelamp reads; save it as UTF-8")
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def decode(raw: bytes, name: object) -> str:
    """Return `raw` as text, with its line ends as they are."""
    return raw.decode(encoding_of(raw, name))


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
