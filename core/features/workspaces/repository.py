"""What a repository adds to its `.gitignore` files: more rules, and files that it tracks all the same."""

import os
from contextlib import suppress
from pathlib import Path

from ...errors import TidelampError
from ...git.files import common_folder, find_git_folder, read_tail
from ...git.run import ask_git, read_config
from ...system.xdg import xdg_home
from .gitignore import MAX_BYTES, IgnoreRules

_SECONDS = 2
_TRACKED_AND_IGNORED = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")


def is_repository(path: str) -> bool:
    """As for git, a `.git` that leads nowhere makes none."""
    with suppress(OSError):
        if os.path.lexists(os.path.join(path, ".git")) and (git_folder := find_git_folder(path)):
            return os.path.lexists(os.path.join(git_folder, "HEAD"))
    return False


def repository_rules(top: str, name: str) -> IgnoreRules:
    """Those of the global ignore file, then of `info/exclude`. `name` is how the scan names `top`."""
    config, listed = dict[str, str](), ""
    with suppress(TidelampError, UnicodeError):  # git is missing or slow, or the repository is another's
        config = dict(read_config(top, r"^core\.(excludesfile|ignorecase)$", _SECONDS))
        listed = os.fsdecode(ask_git(top, *_TRACKED_AND_IGNORED, seconds=_SECONDS))
    ignores_case = config.get("core.ignorecase", "false").lower() in ("true", "yes", "on", "1", "")
    tracked: dict[str, set[str]] = {}
    for path in listed.split("\0")[:-1]:
        folder = name
        for part in path.split("/"):
            tracked.setdefault(folder, set()).add(part)
            folder += f"{part}/"
    rules = IgnoreRules(in_repository=True, ignores_case=ignores_case, tracked_anyway=tracked)
    usual = Path(xdg_home("CONFIG"), "git", "ignore")
    for file in (
        os.path.expanduser(config.get("core.excludesfile", usual)),
        Path(common_folder(find_git_folder(top) or top), "info/exclude"),
    ):
        rules = rules.with_lines(read_tail(os.path.join(top, file), MAX_BYTES), name)
    return rules
