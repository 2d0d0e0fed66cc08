"""Plain text for places that read markup: tooltips, dialogs and the bodies of notifications."""

from ...core.formats.text import one_line


def plain_lines(text: str, limit: int = 2000) -> str:
    """`text` without control characters; the bus hangs up on a sender of NUL."""
    return "\n".join(line if line.isprintable() else one_line(line) for line in text[:limit].splitlines())


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def qt_markup(text: str) -> str:
    """Qt guesses whether text is markup, so make it markup for certain."""
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>"
