"""The agents and tools that Tidelamp knows by name. Others are tracked all the same."""

from ...activity.kinds import Work

# The agents that can be connected. Each has a module `NAME_link` in `connect`.
TITLES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
}
_EDITS = ("edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "edit_file")
_READS = ("read", "notebookread", "ls", "webfetch", "read_file", "list_dir", "view_image")
_SEARCHES = ("grep", "glob", "websearch", "web_search", "grep_files", "search_files")
_WORK: dict[str, Work] = {
    **dict.fromkeys(_EDITS, Work.GENERATIVE),
    **dict.fromkeys(_READS + _SEARCHES, Work.CONSUMPTIVE),
}


def agent_title(agent: str) -> str:
    return TITLES.get(agent, agent)


def work_of(tool: str) -> Work:
    """A shell command is neither: telling which it is would mean reading it."""
    own_name = tool.rpartition("__")[2]  # an MCP tool is mcp__server__name
    return _WORK.get(own_name.lower(), Work.NEITHER)
