"""A hold as the system sees it: taken, refused, or taken away."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from ...errors import TidelampError, describe
from ...text import one_line

Release = Callable[[], None]
OnLoss = Callable[[str], None]  # from any thread, with the reason

USER_SWITCHED = "you chose another power profile"


class System(Protocol):
    """Each of `linux.py`, `macos.py` and `windows.py`. What they take ends with this process."""

    NO_SAVER: str  # why there is none, when `has_saver` says so
    open_saver_setting: Callable[[], None] | None

    def keep_awake(self) -> Release: ...
    def has_saver(self) -> bool: ...
    def hold_saver(self, on_loss: OnLoss) -> Release: ...


@cache
def this_system() -> System:
    name = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    return cast(System, import_module(f".{name}", __package__))


class SystemHold:
    """`start` and `stop` take turns on threads of their own. The worker reads the rest."""

    def __init__(self, take: Callable[[OnLoss], Release]) -> None:
        self.problem: str | None = None  # it stays until it is cleared, so nothing is tried over and over
        self.on_loss: Callable[[], None] = lambda: None
        self._take = take
        self._release: Release | None = None

    @property
    def taken(self) -> bool:
        return self._release is not None

    def start(self) -> None:
        try:
            self._release = self._take(self._lose)
        except (OSError, TidelampError) as error:
            self.problem = one_line(describe(error), 120)
            raise

    def stop(self) -> None:
        release, self._release = self._release, None
        if release:
            release()

    def _lose(self, reason: str) -> None:
        self.problem = reason
        self.on_loss()
