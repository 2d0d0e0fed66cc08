"""Connecting a coding agent that loads every file in a folder, so that one file can be wholly ours."""

from abc import abstractmethod

from ....errors import InputError
from .agent_link import AgentLink
from .commands import MARK
from .earlier_releases import stop_ignoring
from .user_files import read_file, real


class OwnFileLink(AgentLink):
    next_step = "Once restarted, it will report to the lamp."
    how_to_paste = "save it as that file or its source"

    @abstractmethod
    def content(self) -> str:
        """Return the whole file, with `MARK` in it."""

    def is_connected(self) -> bool:
        return MARK in self._text()

    def _with_hooks(self) -> bytes | None:
        if self._text() and not self.is_connected():
            raise InputError(f"{self.path} is left as it is, because it is not ours; rename it and try again")
        # A pasted copy may have other line ends.
        return None if self._text().splitlines() == self._to_paste().splitlines() else self.content().encode()

    def _without_hooks(self) -> None:
        return None

    def _to_paste(self) -> str:
        return self.content().strip()

    def _clear_earlier_release(self) -> None:
        stop_ignoring(real(self.path))

    def _text(self) -> str:
        return (read_file(self.path) or b"").decode("utf-8-sig", "replace").strip()
