"""Connecting Codex."""

import sys
import tomllib
from contextlib import suppress

from ....folders import Folders
from ....json_fields import field
from .agent_link import SUBAGENT_EVENTS, AgentLink, settings_folder
from .commands import Commands


def link(folders: Folders) -> AgentLink:
    path = settings_folder("CODEX_HOME", ".codex") / "hooks.json"
    return CodexLink(path, Commands.for_user(folders, powershell=sys.platform == "win32"))


class CodexLink(AgentLink):
    agent = "codex"
    next_step = "Codex skips new hooks until you trust them: start it and type /hooks."
    own_events = ("Interrupt",)
    timeout_seconds = 3  # Codex warns of a longer limit on Interrupt and SessionEnd
    optional_events = SUBAGENT_EVENTS

    def _switched_off(self) -> str | None:
        config = self._file.path.with_name("config.toml")
        with suppress(OSError, tomllib.TOMLDecodeError):
            if field(tomllib.loads(config.read_text("utf-8-sig", "replace")), "features", "hooks") is False:
                return f"`hooks = false` in {config} turns all hooks off"
        return None
