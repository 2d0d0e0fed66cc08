"""Whether Codex has approvals reviewed automatically. Its hook then fires though nobody is asked."""

import os

from ...core.formats.json_fields import text_field
from ...core.git.files import read_tail

_KEY = "approvals_reviewer"
_AUTOMATIC = ("auto_review", "guardian_subagent")  # the second is its older name
_TAIL_BYTES = 1024 * 1024


def reviews_automatically(transcript: str, work_tree: str) -> bool:
    """The transcript names each turn's reviewer, which a flag or a command may have changed."""
    _, found, rest = read_tail(transcript, _TAIL_BYTES).rpartition(f'"{_KEY}":"'.encode())
    if found:
        return rest.partition(b'"')[0].decode("ascii", "replace") in _AUTOMATIC
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    folders = (os.path.join(work_tree, ".codex"), home) if work_tree else (home,)
    return next((name for folder in folders if (name := _configured_reviewer(folder))), "") in _AUTOMATIC


def _configured_reviewer(folder: str) -> str:
    raw = read_tail(os.path.join(folder, "config.toml"), _TAIL_BYTES)
    if _KEY.encode() not in raw:  # spares the hook the import
        return ""
    import tomllib

    try:
        config = tomllib.loads(raw.decode("utf-8-sig"))
    except ValueError:
        return ""
    return text_field(config, "profiles", text_field(config, "profile"), _KEY) or text_field(config, _KEY)
