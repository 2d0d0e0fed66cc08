"""Connecting a coding agent that keeps its hooks among the user's own settings, in a JSON file."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from ....formats.json_input import parse_json
from ....formats.json_splice import splice_json
from .agent_hooks import AgentSettings, add_hooks, empty_parts, remove_hooks, unwrap_status_line
from .agent_link import AgentLink
from .commands import hook_command
from .earlier_releases import copy_of
from .local_files import remembered
from .user_files import read_file, refusal

_SHARED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "SessionEnd",
    "SubagentStart",
    "SubagentStop",
)
_WHOLE_FILE = "file"  # named with the empty parts if the file was there, so that it stays


class SettingsFile:
    """The file as it is now. Raises `InputError` unless it is missing, empty or a JSON object."""

    def __init__(self, path: Path) -> None:
        self._path = path
        raw = read_file(path)
        self.exists = raw is not None
        try:
            self._text = raw.decode(json.detect_encoding(raw)) if raw else ""
        except UnicodeDecodeError:
            raise refusal(path, "it is not saved as UTF-8") from None
        self.settings = self.changed()

    def changed(self, *changes: Callable[[AgentSettings], None]) -> AgentSettings:
        """Return a changed copy of the settings. A change raises `ValueError` for a shape it cannot use."""
        try:
            value: Any = parse_json(self._text) if self._text.strip() else {}
            if not isinstance(value, dict):
                raise ValueError("it is not a JSON object")
            settings = cast("AgentSettings", value)
            for change in changes:
                change(settings)
        except ValueError as error:
            raise refusal(self._path, str(error)) from None
        return settings

    def holding(self, settings: AgentSettings) -> bytes:
        """Return the file with only the difference spliced in, in UTF-8, which is all that agents read."""
        if self.settings:
            text = splice_json(self._text, settings)
        else:
            ending = self._text.rpartition("}")[2] if self._text.strip() else "\n"
            text = json.dumps(settings, indent=2, ensure_ascii=False)
            text = (text.replace("\n", "\r\n") if "\r" in self._text else text) + ending
        return text.encode("utf-8", "backslashreplace")


class SettingsLink(AgentLink):
    """No copy of the file is made, since it may hold keys. It is replaced in one step, or not at all."""

    own_events: tuple[str, ...]
    timeout_seconds: int
    powershell = False
    how_to_paste = "paste it into that file or its source, in place of the same keys"

    def is_connected(self) -> bool:
        file = SettingsFile(self.path)
        return file.changed(remove_hooks, unwrap_status_line) != file.settings

    def _add(self, settings: AgentSettings) -> None:
        add_hooks(settings, (*_SHARED_EVENTS, *self.own_events), self._handler())

    def _handler(self) -> dict[str, Any]:
        command = hook_command(self.agent, powershell=self.powershell)
        return {"type": "command", "command": command, "timeout": self.timeout_seconds}

    def _with_hooks(self) -> bytes | None:
        file = SettingsFile(self.path)
        wanted = file.changed(self._add)
        return None if wanted == file.settings else file.holding(wanted)

    def _without_hooks(self) -> bytes | None:
        file, kept = SettingsFile(self.path), remembered().get(self.place) or self._empty_parts()
        rest = file.changed(partial(remove_hooks, kept=kept), unwrap_status_line)
        return file.holding(rest) if rest or _WHOLE_FILE in kept or self.path.is_symlink() else None

    def _to_paste(self) -> str:
        # The other keys may hold secrets, which do not belong in a terminal.
        file = SettingsFile(self.path)
        wanted = file.changed(self._add)
        return json.dumps(
            {key: wanted[key] for key in wanted if file.settings.get(key) != wanted[key]}, indent=2
        )

    def _empty_parts(self) -> list[str]:
        with suppress(ValueError):  # where an earlier release connected, its copy shows what was there
            before = SettingsFile(copy_of(self.path) if self.is_connected() else self.path)
            return [_WHOLE_FILE, *empty_parts(before.settings)] if before.exists else []
        return []
