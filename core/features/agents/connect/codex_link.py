"""Connecting Codex."""

import sys
import tomllib
from contextlib import suppress

from ....formats.json_fields import field
from .settings_link import SettingsLink
from .user_files import read_file


class CodexLink(SettingsLink):
    agent = "codex"
    variable, usual_folder, file = "CODEX_HOME", ".codex", "hooks.json"
    next_step = "Codex skips new hooks until you trust them: start it and type /hooks."
    own_events = ("Interrupt",)
    timeout_seconds = 3  # Codex warns of a longer limit on Interrupt and SessionEnd
    powershell = sys.platform == "win32"

    def obstacle(self) -> str | None:
        config = self.path.with_name("config.toml")
        with suppress(ValueError):
            if (
                field(
                    tomllib.loads((read_file(config) or b"").decode("utf-8-sig", "replace")),
                    "features",
                    "hooks",
                )
                is False
            ):
                return f"`hooks = false` in {config} turns all hooks off"
        return None


LINK = CodexLink
