"""Reads the menu that AppKit holds, and clicks through each item's own target and action."""

# pyright: basic, reportMissingImports=false
# (PyObjC has no annotations, and is installed on macOS only)

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from PyObjCTools import AppHelper

from ....core.errors import TidelampError

_PATIENCE_SECONDS = 10


class ToolkitMenu:
    source = "AppKit"

    def __init__(self, tray: Any) -> None:
        self._tray = tray

    def labels(self) -> list[str]:
        return self._use(
            lambda menu: [str(row.title()) for row in menu.itemArray() if not row.isSeparatorItem()]
        )

    def click(self, label: str) -> None:
        self._use(lambda menu: menu.performActionForItemAtIndex_(menu.indexOfItemWithTitle_(label)))

    def _use(self, work: Callable[[Any], Any]) -> Any:
        """Call `work` with the menu on the main thread, and return its result."""
        outcome: Future[Any] = Future()

        def on_main_thread() -> None:
            try:
                menu = self._tray.status_item.menu()
                menu.delegate().menuNeedsUpdate_(menu)  # as AppKit does before it opens one
                outcome.set_result(work(menu))
            except Exception as error:
                outcome.set_exception(error)

        AppHelper.callAfter(on_main_thread)
        try:
            return outcome.result(_PATIENCE_SECONDS)
        except TimeoutError:
            raise TidelampError("AppKit's loop does not answer") from None
