"""Reads values from JSON of unknown shape. The hook imports this, so it must load quickly."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def field(payload: Any, *path: str) -> Any:
    """Return the value at `path`, or `None` where the payload has another shape."""
    for key in path:
        payload = payload.get(key) if hasattr(payload, "get") else None
    return payload


def text_field(payload: Any, *path: str) -> str:
    """Return the string at `path`, or an empty one."""
    value = field(payload, *path)
    return value if isinstance(value, str) else ""


def list_field(payload: Any, *path: str) -> list[Any]:
    """Return a copy of the list at `path`, or an empty one."""
    value = field(payload, *path)
    return [*value] if isinstance(value, list) else []


def number_field(payload: Any, *path: str) -> float | None:
    """Return the number at `path`, if it could be a count, a share or a time."""
    value = field(payload, *path)
    return value if type(value) in (int, float) and 0 <= value < 2**53 else None


def share_field(payload: Any, *path: str) -> float | None:
    """Return the percentage at `path` as a share from 0 to 1."""
    percent = number_field(payload, *path)
    return None if percent is None else min(percent, 100) / 100
