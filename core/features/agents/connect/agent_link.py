"""Connecting and disconnecting a coding agent, whatever the form of its file."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from ....errors import TidelampError
from ..catalogue import agent_title
from .commands import MARK
from .earlier_releases import copy_of, stop_ignoring
from .local_files import HookPlace, remember, remembered
from .user_files import LeftAloneError, is_read_only, read_file, real, write_file


class AgentLink(ABC):
    """An agent's hooks in one file. A subclass says what the file holds with them and without them."""

    agent: str
    variable: str  # names the agent's folder
    usual_folder: str  # below the home folder
    file: str  # below the agent's folder
    next_step: str
    how_to_paste: str

    def __init__(self, path: Path | None = None) -> None:
        folder = os.path.expanduser(os.environ.get(self.variable) or Path.home() / self.usual_folder)
        self.path = path or Path(os.path.abspath(folder), self.file)
        self.place = HookPlace(self.agent, self.path)
        self._title = agent_title(self.agent)

    @classmethod
    def likely_paths(cls, projects: Iterable[Path]) -> Iterator[Path]:
        """Yield files that may hold hooks with no record: from an earlier release, or copied by hand."""
        home, word, file = Path.home(), cls.agent.partition("-")[0], Path(cls.file)
        folders = [home / cls.usual_folder, *home.glob(f"*{word}*"), *home.glob(f".config/*{word}*")]
        folders += (project / f".{word}" for project in projects)
        yield cls().path
        for folder in filter(os.path.isdir, (each / file.parent for each in folders)):
            yield folder / file.name
            yield from folder.glob(f"{file.stem}.*{file.suffix}")  # such as settings.local.json

    def connect(self) -> str:
        wanted = self._with_hooks()
        if not self.is_connected() or self.place not in remembered():
            remember(self.place, self._empty_parts())
        if wanted is None:
            message = f"{self._title} is already connected, in {self.path}."
        elif is_read_only(self.path):
            raise LeftAloneError(
                f"{self.path} is read-only, so it was not changed; take what "
                f"`tidelamp connect {self.agent}` prints, and {self.how_to_paste}",
                self._to_paste(),
            )
        else:
            write_file(self.path, wanted)
            message = f"Connected {self._title} in {self.path}. {self.next_step}"
        self._clear_earlier_release()
        return message

    def disconnect(self) -> str:
        if not self.is_connected():
            self._clear_earlier_release()
            return f"{self._title} is not connected in {self.path}."
        if is_read_only(self.path):
            raise TidelampError(f'{self.path} is read-only; take what is marked "{MARK}" out of its source')
        if (rest := self._without_hooks()) is None:
            real(self.path).unlink()
            self.path.unlink(missing_ok=True)
        else:
            write_file(self.path, rest)
        self._clear_earlier_release()
        return f"Disconnected {self._title}: Tidelamp is no longer in {self.path}."

    @abstractmethod
    def is_connected(self) -> bool: ...

    def is_current(self) -> bool:
        return self._with_hooks() is None

    def obstacle(self) -> str | None:
        """Return the setting of the user's that keeps the hooks from running."""
        return None

    def has_traces(self) -> bool:
        """Whether anything of ours is there, even in a file that cannot be parsed."""
        return os.path.lexists(copy_of(self.path)) or MARK.encode() in (read_file(self.path) or b"")

    def _clear_earlier_release(self) -> None:
        """Delete the copy of the settings, which would keep secrets that the user has since removed."""
        copy = real(self.path.parent) / copy_of(self.path).name
        if os.path.lexists(copy):
            copy.unlink()
            stop_ignoring(copy)

    def _empty_parts(self) -> list[str]:
        return []

    @abstractmethod
    def _with_hooks(self) -> bytes | None:
        """Return what the file should hold, or None if it already does."""

    @abstractmethod
    def _without_hooks(self) -> bytes | None:
        """Return what the file should hold, or None if it should be deleted."""

    @abstractmethod
    def _to_paste(self) -> str: ...
