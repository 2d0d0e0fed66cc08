"""The agents and tools that Tidelamp knows by name. Others are tracked all the same."""

import os

from ...activity.kinds import Work

# The agents that can be connected. Each has a module `NAME_link` in `connect`.
TITLES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
}
TARGETS = {**TITLES, "git": "git"}  # of `connect`
_EDITS = ("edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "edit_file")
_READS = ("read", "notebookread", "ls", "webfetch", "read_file", "list_dir", "view_image")
_SEARCHES = ("grep", "glob", "websearch", "web_search", "grep_files", "search_files")
_WORK: dict[str, Work] = {
    **dict.fromkeys(_EDITS, Work.GENERATIVE),
    **dict.fromkeys(_READS + _SEARCHES, Work.CONSUMPTIVE),
}


def agent_title(agent: str) -> str:
    return TITLES.get(agent, agent)


def installed_agents() -> list[str]:
    """Those of `TITLES` whose program is on PATH or whose settings folder exists."""
    return [agent for agent in TITLES if _is_here(agent.partition("-")[0])]


def work_of(tool: str) -> Work:
    """A shell command is neither: telling which it is would mean reading it."""
    own_name = tool.rpartition("__")[2]  # an MCP tool is mcp__server__name
    return _WORK.get(own_name.lower(), Work.NEITHER)


def _is_here(program: str) -> bool:
    settings_folders = (
        os.environ.get(f"{program.upper()}_HOME"),
        os.environ.get(f"{program.upper()}_CONFIG_DIR"),
        f"~/.{program}",
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", program),
    )
    has_settings = any(os.path.isdir(os.path.expanduser(each)) for each in settings_folders if each)
    # Not `is_installed`: every tray asks this, and shutil would cost it 0.4 MiB.
    names = [program + ending for ending in os.environ.get("PATHEXT", "").split(";")]
    files = (os.path.join(folder, name) for folder in os.get_exec_path() for name in names)
    return has_settings or any(os.path.isfile(file) and os.access(file, os.X_OK) for file in files)
