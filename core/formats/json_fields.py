"""Looking into JSON of unknown shape. The hook imports this, so it imports nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def field(payload: Any, *path: str) -> Any:
    """The value at `path`, or `None` where the payload has another shape."""
    for key in path:
        payload = payload.get(key) if hasattr(payload, "get") else None
    return payload


def text_field(payload: Any, *path: str) -> str:
    value = field(payload, *path)
    return value if isinstance(value, str) else ""


def number_field(payload: Any, *path: str) -> float | None:
    """Only one that could be a count, a share or a time."""
    value = field(payload, *path)
    return value if type(value) in (int, float) and 0 <= value < 2**53 else None
