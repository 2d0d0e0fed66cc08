"""Connecting a coding agent that keeps its hooks in a JSON file."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ....errors import InputError, TidelampError
from ....programs.children import is_installed
from ..catalogue import agent_title
from .agent_hooks import AgentSettings, add_hooks, is_hooked, remove_hooks, unwrap_status_line
from .commands import MARK, Commands
from .file_transaction import FileTransaction
from .left_alone import LeftAloneError
from .settings_file import SettingsFile
from .version_control import hide, is_among_tracked_files, unhide

_SHARED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "Stop",
    "SessionEnd",
)
SUBAGENT_EVENTS: dict[str, str] = dict.fromkeys(
    ("SubagentStart", "SubagentStop"), "when subagents start and finish"
)


class AgentLink:
    """What the agents have in common. A subclass says what goes in the settings."""

    agent: str
    next_step: str
    own_events: tuple[str, ...]
    timeout_seconds: int
    # Hooks that lack these still work. Each comes with what it shows.
    optional_events: Mapping[str, str]

    def __init__(self, path: Path, commands: Commands) -> None:
        self._file = SettingsFile(path)
        self._backup = self._file.backup.parent.resolve() / self._file.backup.name
        self._commands = commands
        self._title = agent_title(self.agent)

    def connect(self) -> str:
        file = self._file
        is_shared, is_read_only = is_among_tracked_files(file.real_path), file.is_read_only()
        # Read-only settings are mostly built from dot-files, which go to other machines too.
        is_portable = is_shared or (is_read_only and is_installed("tidelamp"))
        own = self._with(self._commands, self._usable_events)
        wanted = self._with(self._commands.portable(), self._usable_events) if is_portable else own
        if wanted == file.settings or (not is_shared and own == file.settings):
            message = f"{self._title} is already connected, in {file.path}."
        elif is_read_only:
            raise self._left_alone("read-only", wanted)
        elif is_shared and not self.is_connected():
            raise self._left_alone("shared through version control", wanted)
        else:
            self._write(wanted)
            kept = f" The file as it was is kept as {file.backup.name}." if file.backup.exists() else ""
            message = f"Connected {self._title} in {file.path}.{kept} {self.next_step}"
        return f"{message} But {obstacle}." if (obstacle := self.obstacle()) else message

    def disconnect(self) -> str:
        file, wanted = self._file, self._file.changed(_remove)
        if wanted == file.settings:
            return f"{self._title} is not connected; nothing was changed."
        if file.is_read_only():
            raise TidelampError(f'{file.path} is read-only; take out the commands that end in "{MARK}"')
        with FileTransaction() as changes:
            if (original := self._original(wanted)) is not None:
                changes.write(file.real_path, original)
                changes.delete(file.backup)
                unhide([self._backup], changes)
            elif wanted or file.backup.exists() or file.path.is_symlink():
                changes.write(file.real_path, file.holding(wanted))
            else:
                changes.delete(file.path)
        return f"Disconnected {self._title}: Tidelamp is no longer in {file.path}."

    def is_connected(self) -> bool:
        return self._file.changed(remove_hooks) != self._file.settings

    def is_current(self) -> bool:
        either = (self._commands, self._commands.portable())
        return any(self._with(each, self._hooked_events()) == self._file.settings for each in either)

    def unseen(self) -> list[str]:
        lacking = (event for event in self._usable_events if event not in self._hooked_events())
        return list(dict.fromkeys(self.optional_events[event] for event in lacking))

    def obstacle(self) -> str | None:
        """What keeps the hooks from running."""
        portable_hook = json.dumps(self._commands.portable().hook(self.agent))
        if portable_hook in json.dumps(self._file.settings) and not is_installed("tidelamp"):
            return f"the hooks in {self._file.path} look for tidelamp on PATH; put it there"
        return self._switched_off()

    def _switched_off(self) -> str | None:
        """A setting of the user's that turns hooks off."""
        return None

    def _add(self, commands: Commands, optional_events: Iterable[str], settings: AgentSettings) -> None:
        add_hooks(settings, (*_SHARED_EVENTS, *self.own_events, *optional_events), self._handler(commands))

    def _handler(self, commands: Commands) -> dict[str, Any]:
        return {"type": "command", "command": commands.hook(self.agent), "timeout": self.timeout_seconds}

    def _knows(self, event: str) -> bool:
        """Whether an optional event is safe to name to the installed version."""
        return True

    def _hooked_events(self) -> list[str]:
        return [event for event in self.optional_events if is_hooked(self._file.settings, event)]

    @cached_property
    def _usable_events(self) -> list[str]:
        hooked = self._hooked_events()
        return [event for event in self.optional_events if event in hooked or self._knows(event)]

    def _write(self, wanted: AgentSettings) -> None:
        file = self._file
        with FileTransaction() as changes:
            if file.raw is None:
                changes.delete(file.backup)  # having no backup records that there was no file
            elif file.changed(_remove) == file.settings:
                changes.write(file.backup, file.raw)
            if file.backup.exists():
                hide(self._backup, changes)
            changes.write(file.real_path, file.holding(wanted))
        self._file = SettingsFile(file.path)

    def _left_alone(self, cause: str, wanted: AgentSettings) -> LeftAloneError:
        # The other keys may hold secrets, which do not belong in a terminal.
        changed = {key: value for key, value in wanted.items() if self._file.settings.get(key) != value}
        return LeftAloneError(
            f"{self._file.path} is {cause}, so nothing was changed; paste the JSON that "
            f"`tidelamp connect {self.agent}` prints into it or its source, in place of the same keys",
            json.dumps(changed, indent=2),
        )

    def _with(self, commands: Commands, optional_events: Iterable[str]) -> AgentSettings:
        return self._file.changed(partial(self._add, commands, optional_events))

    def _original(self, wanted: AgentSettings) -> bytes | None:
        """The backup, if the user has changed nothing since it was made."""
        with suppress(InputError):
            backup = SettingsFile(self._file.backup)
            # Going there and back drops the same empty lists and objects that `wanted` has lost.
            if backup.changed(partial(self._add, self._commands, self._hooked_events()), _remove) == wanted:
                return backup.raw
        return None


def settings_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _remove(settings: AgentSettings) -> None:
    remove_hooks(settings)
    unwrap_status_line(settings)
