"""Notifications on macOS, through osascript, because only a signed bundle may send its own.

They count as Script Editor's. Until that is allowed to notify, osascript succeeds and nothing shows.
"""

from ...core.errors import TidelampError
from ...core.formats.text import one_line
from ...core.system.children import leave_running, run_child, start_child
from ..desktop.markup import plain_lines
from .base import LABEL_LIMIT, TITLE, Notification

HOW_TO_ALLOW = (
    'run `display notification "Hello"` once in Script Editor, '
    "and allow Script Editor in System Settings > Notifications"
)
_SCRIPT_TO_RUN = "applescript://com.apple.scripteditor?action=new&script=display%20notification%20%22Hello%22"
_NOTIFY = """on run argv
display notification (item 3 of argv) with title (item 2 of argv)
end run"""
_ALERT = """on run argv
display alert (item 2 of argv) message (item 3 of argv) as critical giving up after 120
end run"""
_SECONDS = 10
_ALERT_FAILS_WITHIN_SECONDS = 2  # one that shows keeps osascript running


def show(notification: Notification) -> None:
    """An urgent one is an alert as well, which needs no permission."""
    title, body, *_ = notification.notice
    words = ["end-of-options", one_line(title, LABEL_LIMIT) or TITLE, plain_lines(body)]
    finished = run_child(["/usr/bin/osascript", "-e", _NOTIFY, *words], seconds=_SECONDS)
    is_taken = not finished.code
    if notification.urgent:
        from subprocess import DEVNULL

        silent = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL)
        alert = start_child(["/usr/bin/osascript", "-e", _ALERT, *words], None, **silent)
        is_taken |= not leave_running(alert, 0 if is_taken else _ALERT_FAILS_WITHIN_SECONDS)
    if not is_taken:
        raise TidelampError(f"macOS refused a notification: {one_line(finished.complaint)}")


def open_script_editor() -> None:
    """With the line that makes macOS ask for the permission. Only the user can run it."""
    if run_child(["/usr/bin/open", _SCRIPT_TO_RUN], seconds=_SECONDS).code:
        raise TidelampError(f"Script Editor did not open; {HOW_TO_ALLOW}")
