"""Text as people save it, and untrusted text made safe to show."""

import codecs
import re

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Control characters, line separators, direction overrides and lone surrogates.
_UNSHOWABLE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
_STEERING = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|\r(?!\n)"


def sniff_encoding(raw: bytes) -> tuple[str, bytes]:
    """The encoding of `raw`, and the byte-order mark that it starts with, if any."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if raw.startswith(mark):
            return encoding, mark
    head = raw[:2000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < max(even, odd) / 4:
        return ("utf-16-le" if odd > even else "utf-16-be"), b""
    if raw.isascii():
        return "utf-8", b""
    try:
        raw.decode("utf-8")
    except UnicodeDecodeError:
        # One torn character does not make a UTF-8 file a Windows one.
        return ("cp1252" if raw.decode("utf-8", "ignore").isascii() else "utf-8"), b""
    return "utf-8", b""


def decode(raw: bytes) -> str:
    """`raw` as text with `\\n` line ends, whatever it was saved as."""
    encoding, mark = sniff_encoding(raw)
    return raw[len(mark) :].decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str, limit: int | None = None) -> str:
    """`text` with nothing that could break a line or steer a terminal, cut to `limit` characters."""
    if not text.isprintable():
        text = re.sub(_UNSHOWABLE, " ", text)
    text = text.strip()
    return text if limit is None or len(text) <= limit else text[: limit - 1].rstrip() + "…"


def escape_controls(text: str) -> str:
    """What could steer a terminal, spelled as JSON spells it. Tabs and line ends stay."""
    return re.sub(_STEERING, lambda found: f"\\u{ord(found[0]):04x}", text)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
