"""Connecting Claude Code."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....errors import TidelampError
from ....folders import Folders
from ....programs.children import is_installed, run_child
from .agent_hooks import AgentSettings, wrap_status_line
from .agent_link import SUBAGENT_EVENTS, AgentLink, settings_folder
from .commands import Commands

_FIRST_WITH_STOP_FAILURE = (2, 1, 78)


def link(folders: Folders) -> AgentLink:
    # On Windows it runs commands in Git Bash where there is one.
    has_bash = sys.platform != "win32" or os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or is_installed("git")
    path = settings_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    return ClaudeCodeLink(path, Commands.for_user(folders, powershell=not has_bash))


class ClaudeCodeLink(AgentLink):
    agent = "claude-code"
    next_step = "New sessions will report to the lamp."
    own_events = ("PostToolUseFailure", "Notification")
    timeout_seconds = 10
    optional_events = {"StopFailure": "when a turn fails"} | SUBAGENT_EVENTS

    def _switched_off(self) -> str | None:
        switched_off = self._file.settings.get("disableAllHooks") is True
        return f'"disableAllHooks" in {self._file.path} turns all hooks off' if switched_off else None

    def _knows(self, event: str) -> bool:
        # Before 2.1.101, one unknown event makes it ignore the whole settings file.
        return event != "StopFailure" or _installed_version() >= _FIRST_WITH_STOP_FAILURE

    def _add(self, commands: Commands, optional_events: Iterable[str], settings: AgentSettings) -> None:
        super()._add(commands, optional_events, settings)
        if not commands.powershell:
            wrap_status_line(settings, commands)

    def _handler(self, commands: Commands) -> dict[str, Any]:
        return super()._handler(commands) | ({"shell": "powershell"} if commands.powershell else {})


def _installed_version() -> tuple[int, ...]:
    """Empty when it is not known. A tray's PATH often lacks the folder that the installer uses."""
    program = shutil.which("claude") or shutil.which("claude", path=Path.home() / ".local/bin")
    with suppress(TidelampError):
        said = run_child([program, "--version"], seconds=10).output if program else ""
        if found := re.search(r"(\d+)\.(\d+)\.(\d+)", said):
            return tuple(map(int, found.groups()))
    return ()
