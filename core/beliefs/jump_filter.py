"""Keeps a wild reading out: one that jumps away from the last is believed only once it has lasted."""

from collections.abc import Callable
from typing import Generic, TypeVar

from .moment import Moment

T = TypeVar("T")


class JumpFilter(Generic[T]):
    """`is_jump` is given the earlier value (`None` at first), the later one, and the seconds between them."""

    def __init__(self, is_jump: Callable[[T | None, T, float], bool], lasts_seconds: float) -> None:
        self.believed: T | None = None
        self.believed_at: Moment | None = None
        self._is_jump = is_jump
        self._lasts_seconds = lasts_seconds
        self._doubted: tuple[T, float] | None = None  # the latest such value, and when the doubt began

    def is_unsure(self) -> bool:
        return self._doubted is not None

    def accepts(self, value: T, now: Moment) -> bool:
        """Take in a reading, and tell whether it may be believed."""
        seconds = now.steady - self.believed_at.steady if self.believed_at else 0
        if self._is_jump(self.believed, value, seconds):
            previous, since = self._doubted or (value, now.awake)
            waited = now.awake - since
            if waited < self._lasts_seconds or self._is_jump(previous, value, waited):
                self._doubted = (value, since)
                return False
        self.believed, self.believed_at, self._doubted = value, now, None
        return True
