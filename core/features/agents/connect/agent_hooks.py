"""Adding our hooks and status line to an agent's settings, and taking them out again.

Claude Code and Codex share one shape: {"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}.
The functions here change the settings in place, and raise `ValueError` for any other shape.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ....formats.json_fields import field, text_field
from .commands import is_ours, runs_tidelamp, status_line_command, wrapped_status_line

AgentSettings = dict[str, Any]

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")


def add_hooks(settings: AgentSettings, events: Iterable[str], handler: dict[str, Any]) -> None:
    """Add `handler` to each event. Ours is renewed in place: Codex ties its trust to a hook's position."""
    hooks = settings["hooks"] = _shaped(settings.get("hooks"), dict, '"hooks"')
    for event in events:
        groups = hooks[event] = _shaped(hooks.get(event), list, f'"hooks.{event}"')
        present = [each for each in _handlers(groups) if runs_tidelamp(text_field(each, "command"))]
        for each in present:
            if is_ours(each["command"]):
                each["command"] = handler["command"]
        if not present:  # a second one would count each event twice
            groups.append(({"matcher": "*"} if event in _TOOL_EVENTS else {}) | {"hooks": [dict(handler)]})


def remove_hooks(settings: AgentSettings, kept: Collection[str] = ()) -> None:
    """Remove our handlers, and each group, event or "hooks" that this empties, unless `kept` names it."""
    hooks = _shaped(settings.get("hooks"), dict, '"hooks"')
    for event, groups in list(hooks.items()):
        for group in _items(groups):
            handlers = _items(field(group, "hooks"))
            others = [each for each in handlers if not is_ours(field(each, "command"))]
            if len(others) == len(handlers):
                continue
            group["hooks"] = others
            if not others:
                groups[:] = [other for other in groups if other is not group]
            if not groups and f"hooks.{event}" not in kept:
                del hooks[event]
            if not hooks and "hooks" not in kept:
                del settings["hooks"]


def empty_parts(settings: AgentSettings) -> list[str]:
    """Name the parts that are there but empty, as `remove_hooks` takes them."""
    hooks = _shaped(settings.get("hooks"), dict, '"hooks"')
    return (
        ["hooks"] if settings.get("hooks") == {} else [f"hooks.{name}" for name in hooks if hooks[name] == []]
    )


def is_hooked(settings: AgentSettings, event: str) -> bool:
    handlers = _handlers(field(settings, "hooks", event))
    return any(runs_tidelamp(text_field(each, "command")) for each in handlers)


def wrap_status_line(settings: AgentSettings) -> None:
    """Wrap the user's status line in ours. One that runs no command, or already runs Tidelamp, is left."""
    command = text_field(settings, "statusLine", "command")
    if "statusLine" not in settings:
        settings["statusLine"] = {"type": "command", "command": status_line_command(None)}
    elif is_ours(command):
        settings["statusLine"]["command"] = status_line_command(wrapped_status_line(command))
    elif command and not re.search(r"tidelamp\S*\s+statusline\b", command):
        settings["statusLine"]["command"] = status_line_command(command)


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
