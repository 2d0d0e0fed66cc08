"""Connecting OpenCode, which has plugins in place of hooks."""

import json
from pathlib import Path

from ....folders import Folders
from .agent_link import settings_folder
from .commands import MARK, Commands
from .own_file_link import OwnFileLink


def link(folders: Folders) -> OwnFileLink:
    path = settings_folder("XDG_CONFIG_HOME", ".config") / "opencode" / "plugins" / "tidelamp.js"
    return OwnFileLink("opencode", path, Commands.for_user(folders), _plugin)


def _plugin(commands: Commands) -> str:
    code = Path(__file__).with_name("opencode_plugin.js").read_text("utf-8")
    return f"// This file was {MARK}.\nconst HOOK = {json.dumps(commands.hook_words('opencode'))};\n\n{code}"
