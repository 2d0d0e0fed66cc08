"""What every tray backend offers, and what it tells the application."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...core.engine.icon_state import IconState
from ...core.engine.menu import Action
from ...core.engine.notice import Notice
from ...core.engine.view import View

TITLE = "Tidelamp"
LABEL_LIMIT = 120  # characters; a longer row would push the menu off the screen
EXPLAIN_NO_ICON = Action("explain_no_icon")  # a tray that started at login has no terminal to say it in


class Notification(NamedTuple):
    notice: Notice
    urgent: bool = False
    icon: IconState | None = None  # of the state that it announces
    key: str = ""  # with one it replaces the last of that key, and can be withdrawn


class Listener(Protocol):
    """Called on the tray's thread, so a method must return at once unless it says otherwise."""

    def clicked(self, action: Action) -> None: ...

    def menu_opened(self) -> None: ...

    def attached(self) -> None:
        """The icon is showing in a panel."""

    def detached(self, reason: str) -> None:
        """There is no panel to show it in; `reason` says why and what to do, in one line."""

    def logging_out(self) -> None:
        """Windows or macOS will end the process when this returns, so it may block for a moment to save."""


class Tray(Protocol):
    def run(self) -> None:
        """Serve the icon on the main thread until `stop`, waiting for a panel whenever there is none."""

    def show(self, view: View) -> None:
        """From any thread, and once before `run`. Only what changed is sent to the panel."""

    def show_later(self, glance: View, build: Callable[[], View]) -> None:
        """Like `show(build())`, but the submenus may stay as they are until the menu is opened.

        `glance` has the icon, the tooltip and the same top-level rows as are shown, without submenus.
        `build` may run on any thread, or never, if another view follows it.
        """

    def notify(self, notification: Notification) -> None:
        """Show plain text as a desktop notification, or raise `TidelampError`.

        It returns only when the desktop has taken it. From any thread but the tray's, since it may block.
        """

    def withdraw(self, key: str) -> None:
        """Take away the notification with that key, where the desktop allows. Like `notify`, it may block."""

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
