"""Plain text made fit for the Windows shell, which counts in UTF-16 and reads `&` as a shortcut."""

from ..desktop.markup import plain_lines

# The sizes of NOTIFYICONDATA's fields, less the closing NUL.
TOOLTIP_UNITS, TITLE_UNITS, BODY_UNITS = 127, 63, 255


def menu_label(text: str) -> str:
    return text.replace("&", "&&")


def fit(text: str, units: int) -> str:
    encoded = plain_lines(text).encode("utf-16-le")
    if len(encoded) > 2 * units:
        return encoded[: 2 * (units - 1)].decode("utf-16-le", "ignore") + "…"
    return encoded.decode("utf-16-le")
