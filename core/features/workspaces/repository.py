"""What a repository adds to its `.gitignore` files: more rules, and files that it tracks all the same."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from ...git.files import common_folder, find_git_folder, read_tail
from ...git.run import ask_git, read_config
from ...xdg import xdg_home
from .gitignore import MAX_BYTES, IgnoreRules, parse_rules

_SECONDS = 2
_TRACKED_AND_IGNORED = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")


class Repository(NamedTuple):
    rules: IgnoreRules = ()  # of the global ignore file, then of `info/exclude`
    ignores_case: bool = False
    tracked_anyway: Mapping[str, set[str]] = {}  # by folder: such files, and the folders that lead to them


def is_repository(path: str) -> bool:
    """As for git, a `.git` that leads nowhere makes none."""
    with suppress(OSError):
        if os.path.lexists(os.path.join(path, ".git")) and (git_folder := find_git_folder(path)):
            return os.path.lexists(os.path.join(git_folder, "HEAD"))
    return False


def read_repository(top: str, name: str) -> Repository:
    """`name` is how the scan names `top`."""
    config, listed = dict[str, str](), ""
    with suppress(TidelampError, UnicodeError):  # git is missing or slow, or the repository is another's
        config = dict(read_config(top, r"^core\.(excludesfile|ignorecase)$", _SECONDS))
        listed = os.fsdecode(ask_git(top, *_TRACKED_AND_IGNORED, seconds=_SECONDS))
    ignores_case = config.get("core.ignorecase", "false").lower() in ("true", "yes", "on", "1", "")
    usual = Path(xdg_home("CONFIG"), "git", "ignore")
    rules = IgnoreRules()
    for file in (
        os.path.expanduser(config.get("core.excludesfile", usual)),
        Path(common_folder(find_git_folder(top) or top), "info/exclude"),
    ):
        rules = parse_rules(read_tail(os.path.join(top, file), MAX_BYTES), name, rules, ignores_case)
    tracked: dict[str, set[str]] = {}
    for path in listed.split("\0")[:-1]:
        folder = name
        for part in path.split("/"):
            tracked.setdefault(folder, set()).add(part)
            folder += f"{part}/"
    return Repository(rules, ignores_case, tracked)
