"""Connecting Claude Code."""

import os
import sys

from ....folders import Folders
from ....programs.children import is_installed
from .agent_hooks import AgentSettings, add_hooks, wrap_status_line
from .agent_link import SHARED_EVENTS, AgentLink, settings_folder
from .commands import Commands


def link(folders: Folders) -> AgentLink:
    # On Windows it runs commands in Git Bash where there is one.
    has_bash = sys.platform != "win32" or os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or is_installed("git")
    path = settings_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    return ClaudeCodeLink(path, Commands.for_user(folders, powershell=not has_bash))


class ClaudeCodeLink(AgentLink):
    agent = "claude-code"
    next_step = "New sessions will report to the lamp."

    def _switched_off(self) -> str | None:
        switched_off = self._file.parse().get("disableAllHooks") is True
        return f'"disableAllHooks" in {self._file.path} turns all hooks off' if switched_off else None

    def _add(self, settings: AgentSettings, commands: Commands) -> None:
        # No newer event is named: a version that does not know one ignores the whole settings file.
        events = (*SHARED_EVENTS, "PostToolUseFailure", "Notification")
        handler = self._handler(commands, timeout_seconds=10)
        if commands.powershell:
            add_hooks(settings, events, handler | {"shell": "powershell"})
        else:
            add_hooks(settings, events, handler)
            wrap_status_line(settings, commands)
