"""What a person would do first, done through the toolkit and checked by another way."""

import sys
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from ....core.engine.menu import LOG_PULSE, Action, Menu
from ....core.engine.report import Report
from ....core.errors import TidelampError
from ....core.features.journal.journal import read_pulses
from ....core.features.workspaces.workspaces import Workspaces
from ....core.formats.text import count_of, one_line
from ....core.system.folders import Folders
from ....core.system.locks import attempts
from ...backends.base import LABEL_LIMIT, Tray
from ...service.client import Message, ask
from ...service.controls import QUIT
from .printout import Printout

PATIENCE_SECONDS = 30

_Found = TypeVar("_Found")


class ToolkitMenu(Protocol):
    """The top-level menu as the system holds it. It raises `TidelampError` for what it cannot do."""

    source: str

    def labels(self) -> list[str]:
        """Without separators."""
        ...

    def click(self, label: str) -> None: ...


class Steps:
    def __init__(self, folders: Folders, tray: Tray, ended: threading.Event, printout: Printout) -> None:
        self._folders = folders
        self._tray = tray
        self._ended = ended
        self._printout = printout

    def take_all(self) -> None:
        if self._take("Tray", self._start):
            self._take("Icon", self._find_icon)  # a hidden icon can still have a menu
            if self._take("Menu", self._read_menu) and self._take("Log pulse", self._log_pulse):
                self._take("Quit", self._quit)

    def _take(self, name: str, step: Callable[[], str]) -> bool:
        try:
            self._printout.passed(name, step())
            return True
        except TidelampError as error:
            self._printout.failed(name, str(error))
        except Exception as error:
            self._printout.crashed(name, error)
        return False

    def _start(self) -> str:
        battery = self._report().data["battery"]
        if battery["percent"] is None:
            return "it runs, and reads no battery"
        return f"it runs, and reads {battery['percent']:.0f}%, {battery['state']}, from {battery['source']}"

    def _find_icon(self) -> str:
        self._wait(lambda: self._ask("ping")["has_icon"] is not None, "no panel answered")
        if not (tray := self._ask("ping"))["has_icon"]:
            raise TidelampError(tray["why_no_icon"])
        return "the system has given it a place"

    def _read_menu(self) -> str:
        menu = _toolkit_menu(self._tray)

        def same_rows() -> int:
            wanted = [one_line(item.label, LABEL_LIMIT) for item in self._report().menu if item.label]
            return len(wanted) if menu.labels() == wanted else 0

        rows = self._wait(same_rows, f"the rows in {menu.source} are not those of `tidelamp status`")
        return f"{count_of(rows, 'row')} read back from {menu.source}"

    def _log_pulse(self) -> str:
        workspace = Workspaces(self._folders).active()
        self._click(LOG_PULSE)
        pulses = self._wait(lambda: read_pulses(workspace), "the click put nothing in the journal")
        if len(pulses) != 1:
            raise TidelampError(f"one click logged {len(pulses)} pulses")
        return "a click put one pulse in the journal"

    def _quit(self) -> str:
        self._click(QUIT.action)
        if not self._ended.wait(PATIENCE_SECONDS):
            raise TidelampError("the click did not end the tray")
        return "a click ended the tray"

    def _click(self, action: Action | None) -> None:
        _toolkit_menu(self._tray).click(_label_of(action, self._report().menu))

    def _report(self) -> Report:
        return Report.from_reply(self._ask("status"))

    def _ask(self, what: str) -> Message:
        return self._wait(lambda: ask(self._folders, {"do": what}), "the tray does not answer")

    def _wait(self, look: Callable[[], _Found | None], failure: str) -> _Found:
        for _ in attempts(PATIENCE_SECONDS, 0.1):
            if found := look():
                return found
            if self._ended.is_set():
                raise TidelampError("the tray ended too soon")
        raise TidelampError(failure)


def _label_of(action: Action | None, menu: Menu) -> str:
    for item in menu:
        if item.action == action:
            return one_line(item.label, LABEL_LIMIT)
    raise TidelampError("the menu has no such row")


def _toolkit_menu(tray: Tray) -> ToolkitMenu:
    if sys.platform == "win32":
        from .windows import PopupMenu

        return PopupMenu(tray)
    if sys.platform == "darwin":
        from .macos import StatusItemMenu

        return StatusItemMenu(tray)
    from .linux import MenuOnTheBus

    return MenuOnTheBus()
