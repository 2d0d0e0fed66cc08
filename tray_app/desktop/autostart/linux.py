"""A desktop entry in the XDG autostart folder."""

from pathlib import Path

from ....core.errors import TidelampError
from ....core.system.files import write_atomically
from ....core.system.folders import make_private_folder
from ....core.system.launcher import windowless_command
from ....core.system.session import desktop_names
from ....core.system.xdg import xdg_home
from .base import LoginItem
from .desktop_entry import format_entry, format_exec, parse_entry, parse_exec

_ENTRY = {
    "Type": "Application",
    "Name": "Tidelamp",
    "Comment": "The battery, your coding agents and a journal of pulses",
    "Icon": "tidelamp",
    "Terminal": "false",
    "StartupNotify": "false",
}
_OFF_WHEN = {"Hidden": "true", "X-GNOME-Autostart-enabled": "false", "X-MATE-Autostart-enabled": "false"}
_ONLY_IN, _NOT_IN = "OnlyShowIn", "NotShowIn"
# These ignore the autostart folder: the file to edit, and how its line begins.
_STARTED_BY_HAND = {
    "sway": ("~/.config/sway/config", "exec"),
    "i3": ("~/.config/i3/config", "exec --no-startup-id"),
    "hyprland": ("~/.config/hypr/hyprland.conf", "exec-once ="),
}


class AutostartEntry(LoginItem):
    def __init__(self) -> None:
        self._path = Path(xdg_home("CONFIG"), "autostart/tidelamp.desktop")

    def turn_off(self) -> None:
        self._path.unlink(missing_ok=True)

    def location(self) -> str:
        return str(self._path)

    def stored_command(self) -> list[str] | None:
        values = self._read()
        return None if values is None else parse_exec(values.get("Exec", ""))

    def advice(self) -> str | None:
        desktops = desktop_names()
        for name, (config, line) in _STARTED_BY_HAND.items():
            if name in desktops:
                from shlex import join

                return (
                    f"{name} ignores the autostart folder; add this line to {config}: "
                    f"{line} {join(windowless_command())}"
                )
        return None

    def _store(self, command: list[str]) -> None:
        switches = (*_OFF_WHEN, _ONLY_IN, _NOT_IN, "TryExec")
        kept = {key: value for key, value in (self._read() or {}).items() if key not in switches}
        try:
            content = format_entry(_ENTRY | kept | {"Exec": format_exec(command)}).encode()
        except UnicodeEncodeError as error:
            raise TidelampError(
                "a desktop entry cannot name a path that is not UTF-8; install Tidelamp in another folder"
            ) from error
        make_private_folder(self._path.parent)
        write_atomically(self._path, content)

    def _switched_off(self) -> bool:
        values = {key: value.lower() for key, value in (self._read() or {}).items()}
        if any(values.get(key) == off for key, off in _OFF_WHEN.items()):
            return True
        desktops = desktop_names()
        left_out = desktops and _ONLY_IN in values and desktops.isdisjoint(values[_ONLY_IN].split(";"))
        return bool(left_out or desktops.intersection(values.get(_NOT_IN, "").split(";")))

    def _read(self) -> dict[str, str] | None:
        try:
            return parse_entry(self._path.read_text("utf-8-sig"))
        except (OSError, UnicodeDecodeError):  # the specification allows only UTF-8
            return None
