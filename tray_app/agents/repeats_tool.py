"""The MCP tool that lets an agent find, and mend, what its own change repeats."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...core.features.workspaces.workspaces import Workspace
from ...core.folders import Folders
from ...core.git.files import find_work_tree
from ..service.client import ring


def repeats_tool(
    folders: Folders, workspace_named: Callable[[str], Workspace]
) -> Callable[..., dict[str, Any]]:
    def check_repeats(since: str = "", workspace: str = "") -> dict[str, Any]:
        """List new Python, JavaScript and TypeScript code that repeats what the git repository already has.
        Call it after writing code and before you finish; for each repeat, use the code at `of` instead of
        your copy. New means uncommitted, or since the branch or commit `since`. By default it checks the
        repository that you work in; `workspace` is one of the names that `body` lists. It changes no code."""
        from ...core.features.patterns.repeats.checking import check_changes  # it needs the extra

        here = None if workspace else find_work_tree(str(Path.cwd()))
        check = check_changes(folders, Path(here or workspace_named(workspace).path).resolve(), since or None)
        ring(folders)
        return check.as_json()

    return check_repeats
