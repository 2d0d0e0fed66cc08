"""Adding our hooks and status line to an agent's settings, and taking them out again.

Claude Code and Codex share one shape: {"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}.
The functions here change the settings in place, and raise `ValueError` for any other shape.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ....json_fields import field, text_field
from .commands import Commands, is_ours, runs_tidelamp, wrapped_status_line

AgentSettings = dict[str, Any]

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")


def add_hooks(settings: AgentSettings, events: Iterable[str], handler: dict[str, Any]) -> None:
    """Ours is renewed where it stands, because Codex ties its trust in a hook to its position."""
    hooks = settings["hooks"] = _shaped(settings.get("hooks"), dict, '"hooks"')
    for event in events:
        groups = hooks[event] = _shaped(hooks.get(event), list, f'"hooks.{event}"')
        present = [each for each in _handlers(groups) if runs_tidelamp(text_field(each, "command"))]
        for each in present:
            if is_ours(each["command"]):
                each["command"] = handler["command"]
        if not present:  # a second one would count each event twice
            groups.append(({"matcher": "*"} if event in _TOOL_EVENTS else {}) | {"hooks": [dict(handler)]})


def remove_hooks(settings: AgentSettings) -> None:
    """A group, an event or "hooks" itself goes too if ours was all that it held."""
    hooks = _shaped(settings.get("hooks"), dict, '"hooks"')
    for event, groups in list(hooks.items()):
        for group in _items(groups):
            handlers = _items(field(group, "hooks"))
            kept = [each for each in handlers if not is_ours(field(each, "command"))]
            if len(kept) == len(handlers):
                continue
            group["hooks"] = kept
            if not kept:
                groups[:] = [other for other in groups if other is not group]
            if not groups:
                del hooks[event]
            if not hooks:
                del settings["hooks"]


def is_hooked(settings: AgentSettings, event: str) -> bool:
    handlers = _handlers(field(settings, "hooks", event))
    return any(runs_tidelamp(text_field(each, "command")) for each in handlers)


def wrap_status_line(settings: AgentSettings, commands: Commands) -> None:
    slot = settings["statusLine"] = _shaped(settings.get("statusLine"), dict, '"statusLine"')
    command = text_field(slot, "command")
    if slot.setdefault("type", "command") != "command":
        return
    if is_ours(command):
        slot["command"] = commands.status_line(wrapped_status_line(command))
    elif not re.search(r"tidelamp\S*\s+statusline\b", command):
        slot["command"] = commands.status_line(command or None)


def unwrap_status_line(settings: AgentSettings) -> None:
    command = text_field(settings, "statusLine", "command")
    if not is_ours(command):
        return
    own = wrapped_status_line(command)
    if own is None:
        del settings["statusLine"]
    else:
        settings["statusLine"]["command"] = own


def _handlers(groups: Any) -> Iterator[Any]:
    for group in _items(groups):
        yield from _items(field(group, "hooks"))


def _items(value: Any) -> list[Any]:
    return [*value] if isinstance(value, list) else []


def _shaped(value: Any, shape: type[Any], name: str) -> Any:
    if value is None:
        return shape()
    if not isinstance(value, shape):
        raise ValueError(f"{name} is not {'a list' if shape is list else 'an object'}")
    return value
