"""Connecting OpenCode, which has plugins in place of hooks."""

from pathlib import Path

from .commands import HOOK_WORDS, MARK
from .own_file_link import OwnFileLink


class OpenCodeLink(OwnFileLink):
    agent = "opencode"
    variable, usual_folder, file = "XDG_CONFIG_HOME", ".config", "opencode/plugins/tidelamp.js"

    def content(self) -> str:
        code = Path(__file__).with_name("opencode_plugin.js").read_text("utf-8")
        return f'// This file was {MARK}.\nconst HOOK_WORDS = "{HOOK_WORDS}";\n\n{code}'


LINK = OpenCodeLink
