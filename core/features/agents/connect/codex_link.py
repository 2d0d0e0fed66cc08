"""Connecting Codex."""

import sys
import tomllib
from collections.abc import Iterable
from contextlib import suppress

from ....folders import Folders
from ....json_fields import field
from .agent_hooks import AgentSettings, add_hooks
from .agent_link import SHARED_EVENTS, SUBAGENT_EVENTS, AgentLink, settings_folder
from .commands import Commands


def link(folders: Folders) -> AgentLink:
    path = settings_folder("CODEX_HOME", ".codex") / "hooks.json"
    return CodexLink(path, Commands.for_user(folders, powershell=sys.platform == "win32"))


class CodexLink(AgentLink):
    agent = "codex"
    next_step = "Codex skips new hooks until you trust them: start it and type /hooks."
    optional_events = SUBAGENT_EVENTS

    def _switched_off(self) -> str | None:
        config = self._file.path.with_name("config.toml")
        with suppress(OSError, tomllib.TOMLDecodeError):
            if field(tomllib.loads(config.read_text("utf-8-sig", "replace")), "features", "hooks") is False:
                return f"`hooks = false` in {config} turns all hooks off"
        return None

    def _add(self, settings: AgentSettings, commands: Commands, optional_events: Iterable[str]) -> None:
        events = (*SHARED_EVENTS, "Interrupt", *optional_events)
        # Codex warns of a longer limit on Interrupt and SessionEnd.
        add_hooks(settings, events, self._handler(commands, timeout_seconds=3))
