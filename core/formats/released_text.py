"""How the first release read journals and settings. What users stored must keep reading the same.

A library would take one torn byte for another encoding. Nothing else uses this, and it is not extended.
"""

import codecs

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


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
