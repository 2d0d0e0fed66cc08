"""Adds Tidelamp's hooks to a coding agent's file, and takes them out again.

The file is either wholly ours, or the user's JSON settings with this shape in them:
{"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}. No copy of it is made, since it may hold keys.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ....agents.adapter import MARK, Adapter, adapter_of
from ....agents.events import EventKind
from ....errors import InputError, TidelampError
from ....formats.json_input import list_field, parse_json, text_field
from ....formats.json_splice import comments_in, splice_json, without_comments
from ....migrations.hooks import copy_of, remove_copy
from ....system.children import run_child
from . import hook_script
from .hook_script import CHECK_REPEATS, HookPlace, is_ours, remember, remembered, runs_tidelamp
from .user_files import LeftAloneError, is_read_only, read_file, real, refusal, write_file

_Settings = dict[str, Any]
_Change = Callable[[_Settings], None]

_TOOL_EVENTS = (EventKind.CALL_BEGAN, EventKind.CALL_SUCCEEDED, EventKind.CALL_FAILED, EventKind.ASKED)
_CHECK_SECONDS = 10  # For repeats, the agent awaits the hooks at both ends of a turn, for at most so long.
_WHOLE_FILE = "file"  # Among the empty parts, this says that the file existed, and so must stay.


class AgentLink:
    """An agent's hooks in a file that is wholly ours, which suits one that loads every file in a folder."""

    how_to_paste = "save it as that file or its source"

    def __init__(self, adapter: Adapter, path: Path) -> None:
        self.adapter, self.path, self.place = adapter, path, HookPlace(adapter.name, path)

    @cached_property
    def checks_repeats(self) -> bool:
        """Tell whether the hooks tell the agent of repeats. Unless set, it is what the file says."""
        return f"--agent {self.adapter.name} {CHECK_REPEATS}".encode() in (read_file(self.path) or b"")

    @property
    def command(self) -> str:
        options = {"powershell": self.adapter.uses_powershell(), "checks_repeats": self.checks_repeats}
        return self.adapter.variables() + hook_script.hook_command(self.adapter.name, **options)

    def connect(self) -> str:
        wanted, title, oldest = self._with_hooks(), self.adapter.title, self.adapter.oldest_version
        if oldest and (0, 0, 0) < _version_of(self.adapter.program) < oldest:  # A build from source is 0.0.0.
            needed = ".".join(map(str, oldest))
            raise InputError(f"this {title} is too old for the hooks; update it to {needed} or later")
        if not self.is_connected() or self.place not in remembered():
            remember(self.place, self._empty_parts())
        if wanted is None:
            message = f"{title} is already connected, in {self.path}."
        elif is_read_only(self.path):
            remedy = f"take what `tidelamp connect {self.adapter.name}` prints, and {self.how_to_paste}"
            cause = f"{self.path} is read-only, so it was not changed"
            raise LeftAloneError(f"{cause}; {remedy}", self._to_paste())
        else:
            write_file(self.path, wanted)
            message = f"Connected {title} in {self.path}. {self.adapter.next_step}"
        remove_copy(self.path)
        return message

    def disconnect(self) -> str:
        message = f"Disconnected {self.adapter.title}: Tidelamp is no longer in {self.path}."
        if not self.is_connected():
            message = f"{self.adapter.title} is not connected in {self.path}."
        elif is_read_only(self.path):
            raise TidelampError(f'{self.path} is read-only; take what is marked "{MARK}" out of its source')
        elif (rest := self._without_hooks()) is None:
            real(self.path).unlink()
            self.path.unlink(missing_ok=True)
        else:
            write_file(self.path, rest)
        remove_copy(self.path)
        return message

    def is_connected(self) -> bool:
        return MARK.encode() in (read_file(self.path) or b"")

    def is_current(self) -> bool:
        return self._with_hooks() is None

    def obstacle(self) -> str | None:
        """Describe any setting of the user's that keeps the hooks from running. Our own file holds none."""

    def has_traces(self) -> bool:
        """Tell whether anything of ours is there, even in a file that cannot be parsed."""
        return os.path.lexists(copy_of(self.path)) or AgentLink.is_connected(self)

    def _empty_parts(self) -> list[str]:
        """Name the parts of the file that were there but empty before we came, and so must stay."""
        return []

    def _without_hooks(self) -> bytes | None:
        """Return what the file should hold, or `None` if it should be deleted."""

    def _with_hooks(self) -> bytes | None:
        """Return what the file should hold, or `None` if it already does."""
        text = (read_file(self.path) or b"").decode("utf-8-sig", "replace").strip()
        if text and MARK not in text:
            raise InputError(f"{self.path} is left as it is, because it is not ours; rename it and try again")
        # A pasted copy may have other line ends.
        is_same = text.splitlines() == self._to_paste().splitlines()
        return None if is_same else f"{self._to_paste()}\n".encode()

    def _to_paste(self) -> str:
        return (self.adapter.own_file(self.command) or "").strip()


class SettingsLink(AgentLink):
    """For an agent that keeps its hooks among the user's own settings, of which no other byte changes."""

    how_to_paste = "paste it into that file or its source, in place of the same keys"

    def is_connected(self) -> bool:
        return self._read(_remove_hooks) != self._read()

    def obstacle(self) -> str | None:
        return self.adapter.obstacle(str(self.path), self._read())

    def _read(self, change: _Change = lambda _: None, path: Path | None = None) -> _Settings:
        """Return the settings after a `change`, which raises `ValueError` for a shape that it cannot use."""
        text = _read_text(path or self.path)
        text = without_comments(text) if self.adapter.allows_comments else text
        try:
            settings: Any = parse_json(text) if text.strip() else {}
            if type(settings) is not dict:
                raise ValueError("it is not a JSON object")
            change(settings := {**settings})
        except ValueError as error:
            raise refusal(path or self.path, str(error)) from None
        return settings

    def _add_hooks(self, settings: _Settings) -> None:
        """Add our handler to each event. It is renewed in place, since trust may go by position."""
        hooks = settings["hooks"] = _shaped(settings.get("hooks"), dict, '"hooks"')
        for event, what in self.adapter.hook_names().items():
            groups = hooks[event] = _shaped(hooks.get(event), list, f'"hooks.{event}"')
            handlers = (each for group in groups for each in list_field(group, "hooks"))
            # The user may have written such a handler too, and that one is left as it is.
            present = [each for each in handlers if runs_tidelamp(text_field(each, "command"))]
            timing = {"async": True} if self.adapter.runs_in_background(what) else {}
            if self.checks_repeats and what in (EventKind.PROMPTED, EventKind.TURN_ENDED):
                timing = {"timeout": max(self.adapter.hook_timeout, _CHECK_SECONDS)}
            for handler in (each for each in present if is_ours(each["command"])):
                handler.pop("async", None)
                handler |= {"command": self.command, **timing}
            if not present:  # A second handler would count each event twice.
                matcher = {"matcher": "*"} if what in _TOOL_EVENTS else {}
                groups.append(matcher | {"hooks": [self.adapter.handler(self.command) | timing]})
        if self.adapter.has_status_line and not self.adapter.uses_powershell():
            _wrap_status_line(settings)

    def _with_hooks(self) -> bytes | None:
        wanted = self._read(self._add_hooks)
        return None if wanted == self._read() else self._holding(wanted)

    def _without_hooks(self) -> bytes | None:
        kept = remembered().get(self.place) or self._empty_parts()
        rest = self._read(lambda settings: _remove_hooks(settings, kept))
        stays = rest or _WHOLE_FILE in kept or self.path.is_symlink() or comments_in(_read_text(self.path))
        return self._holding(rest) if stays else None

    def _to_paste(self) -> str:
        """Return only the keys that change. The others may hold secrets, which must not be printed."""
        present, wanted = self._read(), self._read(self._add_hooks)
        return json.dumps({key: wanted[key] for key in wanted if present.get(key) != wanted[key]}, indent=2)

    def _empty_parts(self) -> list[str]:
        before = copy_of(self.path) if self.is_connected() else self.path  # An earlier release made a copy.
        with suppress(ValueError):
            hooks = self._read(path=before).get("hooks")
            events = [f"hooks.{name}" for name, groups in _shaped(hooks, dict, "").items() if groups == []]
            return [_WHOLE_FILE, *(["hooks"] if hooks == {} else events)] if before.exists() else []
        return []

    def _holding(self, settings: _Settings) -> bytes:
        """Return the file with only the difference spliced in, in UTF-8, which is all that agents read."""
        text = _read_text(self.path)
        if self._read() or comments_in(text):
            changed = splice_json(text if without_comments(text).strip() else f"{text}\n{{}}\n", settings)
            if comments_in(changed) != comments_in(text):
                raise refusal(self.path, "a comment in or beside its hooks would be lost")
            return changed.encode("utf-8", "backslashreplace")
        written = json.dumps(settings, indent=2, ensure_ascii=False)
        ending = text.rpartition("}")[2] if text.strip() else "\n"
        return (written.replace("\n", "\r\n" if "\r" in text else "\n") + ending).encode()


def agent_link(agent: str, path: Path | None = None) -> AgentLink:
    """Return the link to the agent's usual file, or to the one at `path`."""
    adapter = adapter_of(agent)
    kind = AgentLink if adapter.own_file("") else SettingsLink
    return kind(adapter, path or Path(adapter.folder(), adapter.file))


def _version_of(program: str) -> tuple[int, ...]:
    """Return the version of an agent's program, or nothing if it is not found or does not say.

    A tray's PATH lacks what the user's shell adds, as for nvm or Homebrew, so then that shell is asked.
    """
    found, shell = shutil.which(program), os.environ.get("SHELL", "sh")
    if not found and sys.platform == "win32":  # There, every program gets the user's whole PATH.
        return ()
    command = [found, "--version"] if found else [shell, "-l", "-i", "-c", f"{program} --version"]
    with suppress(TidelampError):
        done = run_child(command, seconds=10, start_new_session=True)
        # A shell may print a greeting first, so the last version counts.
        if not done.code and (versions := re.findall(r"(\d+)\.(\d+)\.(\d+)", done.output)):
            return tuple(map(int, versions[-1]))
    return ()


def _read_text(path: Path) -> str:
    raw = read_file(path) or b""
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        raise refusal(path, "it is not saved as UTF-8") from None


def _remove_hooks(settings: _Settings, kept: Collection[str] = ()) -> None:
    """Remove what is ours, and each group, event or "hooks" that this empties, unless `kept` names it."""
    hooks = _shaped(settings.get("hooks"), dict, '"hooks"')
    for event in list(hooks):
        for group in list_field(hooks, event):
            handlers = list_field(group, "hooks")
            others = [each for each in handlers if not is_ours(text_field(each, "command"))]
            if len(others) == len(handlers):
                continue
            group["hooks"] = others
            if not others:
                hooks[event] = [other for other in hooks[event] if other is not group]
            if not hooks[event] and f"hooks.{event}" not in kept:
                del hooks[event]
            if not hooks and "hooks" not in kept:
                del settings["hooks"]
    if is_ours(command := text_field(settings, "statusLine", "command")):
        settings["statusLine"]["command"] = own = hook_script.wrapped_status_line(command)
        if own is None:
            del settings["statusLine"]


def _wrap_status_line(settings: _Settings) -> None:
    """Wrap the user's status line in ours. One that runs no command, or already runs Tidelamp, is left."""
    command = text_field(settings, "statusLine", "command")
    own = hook_script.wrapped_status_line(command) if is_ours(command) else command
    if "statusLine" not in settings:
        settings["statusLine"] = {"type": "command", "command": hook_script.status_line_command(None)}
    elif is_ours(command) or (command and not re.search(r"tidelamp\S*\s+statusline\b", command)):
        settings["statusLine"]["command"] = hook_script.status_line_command(own)


def _shaped(value: Any, shape: type[Any], name: str) -> Any:
    """Return `value`, or an empty list or object for `None`. Any other shape raises `ValueError`."""
    if not isinstance(value, shape | None):
        raise ValueError(f"{name} is not {'a list' if shape is list else 'an object'}")
    return shape() if value is None else value
