"""A launchd agent in the user's LaunchAgents folder."""

import os
import plistlib
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from ....core.errors import TidelampError
from ....core.system.children import run_child
from ....core.system.files import write_atomically
from .base import LoginItem

LABEL = "app.tidelamp.Tidelamp"  # also the identifier of the application bundle
_OVERRIDES = Path("/var/db/com.apple.xpc.launchd")  # where `launchctl disable` is recorded
_REQUIRES_APPROVAL = 2  # SMAppServiceStatusRequiresApproval


class LaunchAgent(LoginItem):
    def __init__(self, overrides: Path = _OVERRIDES) -> None:
        self._path = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
        self._user = 0 if sys.platform == "win32" else os.getuid()
        self._overrides = overrides / f"disabled.{self._user}.plist"

    def turn_off(self) -> None:
        # Unloading the agent as well would end the tray that it started.
        self._path.unlink(missing_ok=True)

    def location(self) -> str:
        return str(self._path)

    def stored_command(self) -> list[str] | None:
        if not os.path.exists(self._path):
            return None
        command = _read_plist(self._path).get("ProgramArguments")
        return [str(word) for word in cast(list[object], command)] if isinstance(command, list) else []

    def _store(self, command: list[str]) -> None:
        agent = {
            "Label": LABEL,
            "ProgramArguments": command,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},  # back after a crash, but not after Quit
            "LimitLoadToSessionType": "Aqua",
            "ProcessType": "Interactive",
            "AssociatedBundleIdentifiers": [LABEL],
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, plistlib.dumps(agent), mode=0o644)
        if self._disabled_in_launchd():
            run_child(["/bin/launchctl", "enable", f"gui/{self._user}/{LABEL}"], seconds=10)
        if _denied_in_settings(self._path):
            raise TidelampError(
                "macOS has it switched off; allow it in System Settings > General > Login Items"
            )

    def _switched_off(self) -> bool:
        return self._disabled_in_launchd() or _denied_in_settings(self._path)

    def _disabled_in_launchd(self) -> bool:
        return bool(_read_plist(self._overrides).get(LABEL, _read_plist(self._path).get("Disabled")))


def _read_plist(path: Path) -> dict[str, object]:
    try:
        content = plistlib.loads(path.read_bytes())
    except Exception:  # plistlib lets through whatever its parsers raise
        return {}
    return cast(dict[str, object], content) if isinstance(content, dict) else {}


def _denied_in_settings(agent: Path) -> bool:
    """The Login Items switch, which macOS has had since version 13."""
    service = _app_service() if sys.platform == "darwin" else None
    if service is None:
        return False
    objc: Any = import_module("objc")
    with objc.autorelease_pool():
        url = objc.lookUpClass("NSURL").fileURLWithPath_(str(agent))
        return service.statusForLegacyURL_(url) == _REQUIRES_APPROVAL


@cache
def _app_service() -> Any:
    objc: Any = import_module("objc")
    framework = "/System/Library/Frameworks/ServiceManagement.framework"
    try:
        objc.loadBundle("ServiceManagement", {}, bundle_path=framework, scan_classes=False)
        return objc.lookUpClass("SMAppService")
    except (ImportError, objc.nosuchclass_error):
        return None
