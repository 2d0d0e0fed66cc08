"""Connecting a coding agent that loads every file in a folder, so that one file can be wholly ours."""

from collections.abc import Callable
from pathlib import Path

from ....errors import InputError, TidelampError
from ....programs.children import is_installed
from ..catalogue import agent_title
from .commands import MARK, Commands
from .file_transaction import FileTransaction, is_writable
from .left_alone import LeftAloneError
from .settings_file import read_settings
from .version_control import hide, is_among_tracked_files, unhide


class OwnFileLink:
    def __init__(self, agent: str, path: Path, commands: Commands, text: Callable[[Commands], str]) -> None:
        """`text` gives the file for some commands, with `MARK` in it."""
        self._agent, self._title = agent, agent_title(agent)
        self._path = path
        self._real_path = path.resolve()  # written in its place, so that a link stays a link
        self._own, self._portable = text(commands), text(commands.portable())

    def connect(self) -> str:
        is_shared, is_read_only = is_among_tracked_files(self._real_path), self._is_read_only()
        # Read-only settings are mostly built from dot-files, which go to other machines too.
        wanted = self._portable if is_shared or (is_read_only and is_installed("tidelamp")) else self._own
        if self._holds(wanted) or (not is_shared and self._holds(self._own)):
            message = f"{self._title} is already connected, in {self._path}."
        elif self._text() and not self.is_connected():
            raise InputError(
                f"{self._path} is left as it is, because it is not ours; rename it and try again"
            )
        elif is_read_only:
            raise self._left_alone("read-only", wanted)
        elif is_shared and not self.is_connected():
            raise self._left_alone("shared through version control", wanted)
        else:
            with FileTransaction() as changes:
                changes.write(self._real_path, wanted.encode())
                if not is_shared:
                    hide(self._real_path, changes)
            message = f"Connected {self._title} in {self._path}. Once restarted, it will report to the lamp."
        return f"{message} But {obstacle}." if (obstacle := self.obstacle()) else message

    def disconnect(self) -> str:
        if not self.is_connected():
            return f"{self._title} is not connected; nothing was changed."
        if self._is_read_only():
            raise TidelampError(f"{self._path} is read-only; delete it, or its source")
        with FileTransaction() as changes:
            changes.delete(self._real_path)
            changes.delete(self._path)
            unhide([self._real_path], changes)
        return f"Disconnected {self._title}: {self._path} is deleted."

    def is_connected(self) -> bool:
        return MARK in self._text()

    def is_current(self) -> bool:
        return self._holds(self._own) or self._holds(self._portable)

    def unseen(self) -> list[str]:
        return []

    def obstacle(self) -> str | None:
        if self._holds(self._portable) and not is_installed("tidelamp"):
            return f"{self._path} looks for tidelamp on PATH; put it there"
        return None

    def _text(self) -> str:
        return (read_settings(self._path) or b"").decode("utf-8-sig", "replace").strip()

    def _holds(self, text: str) -> bool:
        """A pasted copy may have other line ends."""
        return self._text().splitlines() == text.strip().splitlines()

    def _is_read_only(self) -> bool:
        return not all(map(is_writable, (self._real_path, self._real_path.parent)))

    def _left_alone(self, cause: str, wanted: str) -> LeftAloneError:
        return LeftAloneError(
            f"{self._path} would be {cause}, so nothing was changed; save what "
            f"`tidelamp connect {self._agent}` prints as that file or its source",
            wanted.strip(),
        )
