"""Connecting Claude Code or Codex."""

import os
import shutil
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.agents.catalogue import agent_title
from ...core.errors import InputError
from ...core.folders import Folders
from ...core.text import decode
from .agent_hooks import Settings, add_hooks, has_hooks, remove_hooks, unwrap_status_line, wrap_status_line
from .commands import Commands
from .payload import field
from .settings_file import SettingsFile

_SHARED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "SessionEnd",
)


class AgentLink:
    """What the two agents have in common. A subclass says where the settings are and what goes in them."""

    agent: str
    next_step: str

    def __init__(self, path: Path, commands: Commands) -> None:
        self._file = SettingsFile(path)
        self._commands = commands
        self._title = agent_title(self.agent)

    def connect(self) -> str:
        file, wanted = self._file, self._changed(self._add)
        message = f"{self._title} is already connected, in {file.path}."
        if wanted != file.parse():
            if self._changed(_remove) == file.parse():
                file.keep_backup()
            file.write(wanted)
            kept = f" The file as it was is kept as {file.backup.name}." if file.backup.exists() else ""
            message = f"Connected {self._title} in {file.path}.{kept} {self.next_step}"
        return f"{message} But {obstacle}." if (obstacle := self.obstacle()) else message

    def disconnect(self) -> str:
        file, wanted = self._file, self._changed(_remove)
        if wanted == file.parse():
            return f"{self._title} is not connected; nothing was changed."
        if (original := self._original(wanted)) is not None:
            file.write_bytes(original)
            file.backup.unlink()
        elif wanted or file.backup.exists() or file.path.is_symlink():
            file.write(wanted)
        else:
            file.path.unlink()
        return f"Disconnected {self._title}: Tidelamp is no longer in {file.path}."

    def is_connected(self) -> bool:
        try:
            return has_hooks(self._file.parse())
        except ValueError as error:
            raise self._file.refusal(str(error)) from None

    def is_current(self) -> bool:
        return self._changed(self._add) == self._file.parse()

    def obstacle(self) -> str | None:
        """A setting of the user's that keeps the hooks from running."""
        raise NotImplementedError

    def _add(self, settings: Settings) -> None:
        raise NotImplementedError

    def _handler(self, timeout_seconds: int) -> dict[str, Any]:
        return {"type": "command", "command": self._commands.hook(self.agent), "timeout": timeout_seconds}

    def _changed(self, change: Callable[[Settings], None]) -> Settings:
        settings = self._file.parse()
        try:
            change(settings)
        except ValueError as error:
            raise self._file.refusal(str(error)) from None
        return settings

    def _original(self, wanted: Settings) -> bytes | None:
        """The backup, if the user has changed nothing since it was made."""
        with suppress(InputError, ValueError):
            backup = SettingsFile(self._file.backup)
            # Going there and back drops the same empty lists and objects that `wanted` has lost.
            settings = backup.parse()
            self._add(settings)
            _remove(settings)
            if settings == wanted:
                return backup.raw
        return None


class ClaudeCodeLink(AgentLink):
    agent = "claude-code"
    next_step = "New sessions will report to the lamp."

    def __init__(self, folders: Folders) -> None:
        # On Windows it runs commands in Git Bash where there is one.
        has_bash = (
            sys.platform != "win32" or os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or shutil.which("git")
        )
        commands = Commands.for_user(folders, powershell=not has_bash)
        super().__init__(_home("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", commands)

    def obstacle(self) -> str | None:
        switched_off = self._file.parse().get("disableAllHooks") is True
        return f'"disableAllHooks" in {self._file.path} turns all hooks off' if switched_off else None

    def _add(self, settings: Settings) -> None:
        # No newer event is named: a version that does not know one ignores the whole settings file.
        events = (*_SHARED_EVENTS, "PostToolUseFailure", "Notification")
        handler = self._handler(timeout_seconds=10)
        if self._commands.powershell:
            add_hooks(settings, events, handler | {"shell": "powershell"})
        else:
            add_hooks(settings, events, handler)
            wrap_status_line(settings, self._commands)


class CodexLink(AgentLink):
    agent = "codex"
    next_step = "Codex skips new hooks until you trust them: start it and type /hooks."

    def __init__(self, folders: Folders) -> None:
        commands = Commands.for_user(folders, powershell=sys.platform == "win32")
        super().__init__(_home("CODEX_HOME", ".codex") / "hooks.json", commands)

    def obstacle(self) -> str | None:
        config = self._file.path.with_name("config.toml")
        with suppress(OSError, tomllib.TOMLDecodeError):
            if field(tomllib.loads(decode(config.read_bytes())), "features", "hooks") is False:
                return f"`hooks = false` in {config} turns all hooks off"
        return None

    def _add(self, settings: Settings) -> None:
        # Codex warns of a longer limit on Interrupt and SessionEnd.
        add_hooks(settings, (*_SHARED_EVENTS, "Interrupt"), self._handler(timeout_seconds=3))


def _remove(settings: Settings) -> None:
    remove_hooks(settings)
    unwrap_status_line(settings)


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()
