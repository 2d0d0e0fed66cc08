"""What an agent's tools may tell a model: its own project's data, in replies of bounded size."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

from ...core.errors import InputError
from ...core.features.agents.feature import ALL_PROJECTS
from ...core.features.catalogue import current_settings
from ...core.features.workspaces.workspaces import Workspace, Workspaces
from ...core.formats.text import count_of, one_line
from ...core.system.folders import Folders

MAX_REPLY_CHARACTERS = 30_000  # about 10,000 tokens, above which Claude Code warns of a tool's output
_MAX_TEXT_CHARACTERS = 4000
_HOW_TO_ALLOW = f"the user can allow every project with the setting {ALL_PROJECTS.key}"


class Scope:
    """The projects that the agent may see: the one it was started in, or all if the user allows it."""

    def __init__(self, folders: Folders) -> None:
        self._workspaces = Workspaces(folders)
        self.own = self._workspaces.project_of(Path.cwd())
        self.is_open = current_settings(folders).settings.get(ALL_PROJECTS)

    def projects(self) -> list[Workspace]:
        allowed = [*(self._workspaces.all() if self.is_open else ()), *filter(None, [self.own])]
        return list({each.path: each for each in allowed}.values())

    def named(self, wanted: str) -> Workspace:
        """Return the project of that name or path, or the agent's own for an empty name."""
        if not wanted and self.is_open:
            return self._workspaces.current()
        for project in self.projects():
            if wanted in ("", project.name, str(project.path)):
                return project
        if self.is_open:
            names = ", ".join(each.name for each in self.projects())
            raise InputError(f"that is not a workspace; choose from {names}")
        own = f"only for {self.own.name}" if self.own else "only inside a repository or an added folder"
        raise InputError(f"these tools answer {own}; {_HOW_TO_ALLOW}")

    def journal_for(self, wanted: str) -> Workspace:
        """Return the project that takes a pulse. An agent outside every project gets the default journal."""
        return self.named(wanted) if wanted or self.own or self.is_open else self._workspaces.default

    def warnings(self, lines: Iterable[str]) -> list[str]:
        """Return warnings for the user, or only their number, since any of them may name another project."""
        lines = list(lines)
        if self.is_open or not lines:
            return lines
        return [f"Tidelamp has {count_of(len(lines), 'warning')} for the user; `tidelamp status` shows more"]


def within_limit(reply: dict[str, Any]) -> dict[str, Any]:
    """Shorten the reply's lists until it fits. `left_out` then says so."""
    fitting, most = reply, 512
    while most and len(json.dumps(fitting, ensure_ascii=False)) > MAX_REPLY_CHARACTERS:
        most //= 2
        notice = f"The reply was too long, so no list has more than {most} items. Ask for less."
        fitting = _shortened(reply, most) | {"left_out": notice}
    return fitting


def _shortened(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(each, most) for key, each in cast("dict[str, Any]", value).items()}
    if isinstance(value, list):
        items = cast("list[Any]", value)
        is_by_time = bool(items) and isinstance(items[0], dict) and "time" in items[0]
        kept = items[max(0, len(items) - most) :] if is_by_time else items[:most]
        return [_shortened(each, most) for each in kept]
    return one_line(value, _MAX_TEXT_CHARACTERS) if isinstance(value, str) else value
