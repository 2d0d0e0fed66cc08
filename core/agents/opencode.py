"""OpenCode. It has plugins in place of hooks, so `opencode_plugin.js` sends the standard events for it."""

from pathlib import Path

from .adapter import HOOK_WORDS, MARK, Adapter


class OpenCode(Adapter):
    title = "OpenCode"
    question_tools = Adapter.question_tools | {"question"}
    folder_variable, usual_folder, file = "XDG_CONFIG_HOME", ".config", "plugins/tidelamp.js"

    def folder(self) -> Path:
        return super().folder() / "opencode"

    def own_file(self, command: str) -> str:
        code = Path(__file__).with_name("opencode_plugin.js").read_text("utf-8")
        return f'// This file was {MARK}.\nconst HOOK_WORDS = "{HOOK_WORDS}";\n\n{code}'


ADAPTER = OpenCode
