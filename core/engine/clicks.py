"""What a feature's action is given. It runs on a thread of its own, so it may block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ..store.settings import Settings
from ..system.folders import Folders
from .snapshot import Snapshot


class Desktop(Protocol):
    """The screen, as far as an action needs it. A dialog gives `None` or false when it is cancelled."""

    def ask_text(self, title: str, prompt: str) -> str | None: ...
    def ask_text_or(self, title: str, prompt: str, other: str) -> tuple[str, bool] | None: ...
    def ask_choice(self, title: str, text: str, choices: Sequence[str]) -> str | None: ...
    def ask_folder(self, title: str) -> Path | None: ...
    def ask_yes_no(self, title: str, text: str, yes: str, no: str) -> bool: ...
    def show_text(self, title: str, text: str) -> None: ...
    def copy_text(self, text: str) -> None: ...
    def open_path(self, path: Path) -> None: ...


class Click(NamedTuple):
    argument: str
    folders: Folders
    desktop: Desktop
    snapshot: Snapshot

    @property
    def settings(self) -> Settings:
        return self.snapshot.settings


@dataclass(frozen=True, eq=False)
class Handler:
    name: str  # of the `Action` that it carries out
    run: Callable[[Click], str | None]  # may return a message for the user, or raise `TidelampError`
    repeatable: bool = False  # a second click counts while the first still runs; a dialog's does not
    must_finish: bool = False  # quitting waits a moment for it
