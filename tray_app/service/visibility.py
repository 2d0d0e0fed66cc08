"""Finding out whether the user sees the icon and notifications, where the system does not say."""

import sys

from ...core.engine.alerts import Notice
from ...core.engine.clicks import Click, Handler
from ...core.engine.menu import Action, Item
from ...core.errors import TidelampError
from ...core.system.files import write_atomically
from ...core.system.folders import Folders
from ..backends.base import EXPLAIN_NO_ICON, Notification
from .client import ask

TEST_NOTIFICATION = Notification(Notice("Tidelamp", "This is a test. Notifications reach you."))
SEND_TEST = Action("test_notification")
EXPLAINED_FILE = "icon-explained"

_ALLOW = Action("allow_notifications")


def send_test_notification(folders: Folders) -> None:
    if sys.platform == "win32":
        if ask(folders, {"do": "click", "action": SEND_TEST}) is None:
            raise TidelampError("on Windows only the tray can notify; start it with `tidelamp`")
    elif sys.platform == "darwin":
        from ..backends import macos_notifications

        macos_notifications.show(TEST_NOTIFICATION)
    else:
        from ..backends.linux.notifications import Notifications

        Notifications(lambda _: None).show(TEST_NOTIFICATION)


def welcome_rows() -> list[Item]:
    return [Item("notifications", "Test notifications…", _ALLOW)] if sys.platform == "darwin" else []


def _allow_notifications(click: Click) -> None:
    from ..backends.macos_notifications import open_script_editor

    send_test_notification(click.folders)
    question = (
        "Did a notification just appear?\n\nIf not, macOS needs you to allow them for Script Editor, "
        "which sends Tidelamp's. Open it, press Run, and choose Allow."
    )
    if click.desktop.ask_yes_no("Notifications", question, "Open Script Editor", "I saw it"):
        open_script_editor()


def _explain_no_icon(click: Click) -> None:
    """Only once, because some people hide the icon on purpose."""
    from ..backends.macos_remedies import why_no_icon

    marker = click.folders.data / EXPLAINED_FILE
    if not marker.exists():
        write_atomically(marker, b"")
        click.desktop.show_text("Tidelamp is running", f"If the menu bar shows no lamp: {why_no_icon()}.")


PARTS = (Handler(_ALLOW.name, _allow_notifications), Handler(EXPLAIN_NO_ICON.name, _explain_no_icon))
