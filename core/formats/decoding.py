"""Turns the bytes of a file that somebody saved into text."""

from charset_normalizer import from_bytes

from ..errors import InputError

# Of the encodings that fit, the first is taken. The library tries the first two only after a byte-order mark.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_MOST_MESS = 1.5  # by default the library rejects short UTF-8 that is rich in symbols, such as a note


def encoding_of(raw: bytes, name: object) -> str:
    """Return the codec that reads `raw` and drops its byte-order mark, or refuse the file by its name."""
    # Nearly any bytes pass for UTF-16 with no mark, but real text in it has a NUL in each space or line end.
    encodings = _ENCODINGS if b"\0" in raw else _ENCODINGS[:4]
    fitting = from_bytes(raw, cp_isolation=encodings, threshold=_MOST_MESS, preemptive_behaviour=False)
    best = min(fitting, key=lambda each: min(_ENCODINGS.index(each.encoding), 4), default=None)
    if best is None:
        raise InputError(f"{name} is not text in an encoding that Tidelamp reads; save it as UTF-8")
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def decode(raw: bytes, name: object) -> str:
    """Return `raw` as text, with its line ends as they are."""
    return raw.decode(encoding_of(raw, name))
