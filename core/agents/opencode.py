"""OpenCode. It has plugins in place of hooks, so `opencode_plugin.js` sends the standard events for it.

A session is listed from its first prompt. A plugin cannot answer the end of a turn, so OpenCode is never told
of repeats. When it first starts with any plugin it fetches a package from npm, which takes over a minute if
the machine is offline.
"""

import os

from .adapter import HOOK_WORDS, MARK, Adapter


class OpenCode(Adapter):
    title = "OpenCode"
    abandons_sessions = True
    question_tools = Adapter.question_tools | {"question"}
    folder_variable, usual_folder, file = "XDG_CONFIG_HOME", ".config", "plugins/tidelamp.js"
    subfolder = "opencode"

    def own_file(self, command: str) -> str:
        with open(os.path.join(os.path.dirname(__file__), "opencode_plugin.js"), encoding="utf-8") as code:
            return f'// This file was {MARK}.\nconst HOOK_WORDS = "{HOOK_WORDS}";\n\n{code.read()}'


ADAPTER = OpenCode
