"""Plain text for places that read markup: tooltips and the bodies of notifications."""

from ....core.text import one_line

_LIMIT = 2000


def plain_lines(text: str) -> str:
    """`text` without control characters; the bus hangs up on a sender of NUL."""
    return "\n".join(one_line(line) for line in text[:_LIMIT].splitlines())


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
