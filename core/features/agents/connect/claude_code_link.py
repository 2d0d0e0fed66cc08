"""Connecting Claude Code."""

import os
import re
import shutil
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ....errors import TidelampError
from ....system.children import is_installed, run_child
from .agent_hooks import AgentSettings, add_hooks, is_hooked, wrap_status_line
from .settings_link import SettingsFile, SettingsLink

# Before 2.1.101, one unknown event makes it ignore the whole settings file.
_FIRST_WITH_STOP_FAILURE = (2, 1, 78)


class ClaudeCodeLink(SettingsLink):
    agent = "claude-code"
    variable, usual_folder, file = "CLAUDE_CONFIG_DIR", ".claude", "settings.json"
    next_step = "New sessions will report to the lamp."
    own_events = ("PostToolUseFailure", "Notification")
    timeout_seconds = 10
    # On Windows it runs commands in Git Bash where there is one.
    powershell = sys.platform == "win32" and not (
        os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or is_installed("git")
    )

    def connect(self) -> str:
        if self._reports_failures:  # asked first, so that no slow step lies between reading and writing
            return super().connect()
        return (
            f"{super().connect()} Failed turns will not be seen, because no `claude` of version 2.1.78 "
            "or later was found; connect again from a terminal that has one."
        )

    def obstacle(self) -> str | None:
        switched_off = SettingsFile(self.path).settings.get("disableAllHooks") is True
        return f'"disableAllHooks" in {self.path} turns all hooks off' if switched_off else None

    @cached_property
    def _reports_failures(self) -> bool:
        is_there = is_hooked(SettingsFile(self.path).settings, "StopFailure")
        return is_there or _installed_version() >= _FIRST_WITH_STOP_FAILURE

    def _add(self, settings: AgentSettings) -> None:
        super()._add(settings)
        if self._reports_failures:
            add_hooks(settings, ["StopFailure"], self._handler())
        if not self.powershell:
            wrap_status_line(settings)

    def _handler(self) -> dict[str, Any]:
        return super()._handler() | ({"shell": "powershell"} if self.powershell else {})


def _installed_version() -> tuple[int, ...]:
    """Return the version, or nothing if it is unknown. A tray's PATH often lacks the installer's folder."""
    program = shutil.which("claude") or shutil.which("claude", path=Path.home() / ".local/bin")
    with suppress(TidelampError):
        said = run_child([program, "--version"], seconds=10).output if program else ""
        if found := re.search(r"(\d+)\.(\d+)\.(\d+)", said):
            return tuple(map(int, found.groups()))
    return ()


LINK = ClaudeCodeLink
