"""Notifications, sent to org.freedesktop.Notifications."""

from ....core.dbus import Address, DbusConnection, DbusError, Variant
from ....core.engine.icon_state import IconState
from ....core.errors import TidelampError, describe
from ....core.text import one_line
from ....icons.draw import draw_icon
from ...desktop.markup import escape, plain_lines
from ..base import LABEL_LIMIT, TITLE

_SERVER = Address(
    "org.freedesktop.Notifications", "/org/freedesktop/Notifications", "org.freedesktop.Notifications"
)
_NORMAL, _CRITICAL = 1, 2
_ICON_SIZE = 48


def send_notification(title: str, body: str, urgent: bool, icon: IconState | None) -> None:
    """On a connection of its own, so that a slow server never holds up the menu."""
    hints: dict[str, Variant] = {
        "urgency": ("y", _CRITICAL if urgent else _NORMAL),
        "desktop-entry": ("s", "tidelamp"),
    }
    if icon:
        pixels = draw_icon(icon, _ICON_SIZE).tobytes()
        hints["image-data"] = ("(iiibiiay)", (_ICON_SIZE, _ICON_SIZE, _ICON_SIZE * 4, True, 8, 4, pixels))
    try:
        with DbusConnection() as bus:
            text = escape(plain_lines(body)) if _reads_markup(bus) else plain_lines(body)
            summary = one_line(title, LABEL_LIMIT) or TITLE
            bus.call(_SERVER, "Notify", "susssasa{sv}i", TITLE, 0, "", summary, text, [], hints, -1)
    except (OSError, DbusError) as error:
        raise TidelampError(_explain(error)) from error


def server_problem() -> str | None:
    try:
        with DbusConnection() as bus:
            _reads_markup(bus)
    except (OSError, DbusError) as error:
        return _explain(error)
    return None


def _reads_markup(bus: DbusConnection) -> bool:
    return "body-markup" in bus.call(_SERVER, "GetCapabilities", may_start=True)[0]


def _explain(error: Exception) -> str:
    return (
        f"no notification service answers ({describe(error)}); "
        "in a desktop session, start one such as dunst, mako or xfce4-notifyd"
    )
