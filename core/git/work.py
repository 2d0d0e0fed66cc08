"""The user's work in a repository, asked of git: their commits, the branch and the uncommitted files.

Nothing here is stored. Each function raises `TidelampError` for a repository that is slow or broken.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ..formats.text import one_line
from .files import (
    common_folder,
    find_git_folder,
    find_work_tree,
    git_folder_of,
    is_bare,
    read_tail,
    reflog_path,
)
from .run import ask_git, read_config

SECONDS = 3

_SUBJECT_LENGTH = 200
_FILTER_OFF = {"clean": "", "process": "", "required": "false"}
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10, "?": 1}  # in `git status --porcelain=v2`


class OwnCommit(NamedTuple):
    time: float  # when it was written, which a rebase keeps
    subject: str


class Uncommitted(NamedTuple):
    branch: str | None  # `None` with a detached head
    files: tuple[str, ...]  # uncommitted, named from the repository's top


class Checkout:
    """A folder in a repository. One below its top sees only the commits and files that touch it."""

    def __init__(self, folder: Path, top: Path) -> None:
        self.top = top
        self._folder = folder
        self._only_here = ["--", "."] if folder != top else ["--"]

    @classmethod
    def at(cls, folder: Path) -> "Checkout | None":
        top = str(folder) if is_bare(str(folder)) else find_work_tree(str(folder))
        return cls(folder, Path(top)) if top else None

    def own_commits(self, since: float, limit: int = -1) -> list[OwnCommit]:
        """On every local branch, oldest first. Copies that a rebase or a cherry-pick made count once."""
        reach = (f"--max-age={max(0, int(since))}", f"--max-count={limit}", "--branches")
        return self._own_commits_in(reach, since)

    def commits_made_here(self) -> list[OwnCommit]:
        """Return those that were made in this work tree, as far back as git's log of its HEAD goes."""
        return self._own_commits_in(
            ("--walk-reflogs", "-E", "--grep-reflog=^(commit|cherry-pick|revert|am)"), 0
        )

    def _own_commits_in(self, reach: Sequence[str], since: float) -> list[OwnCommit]:
        if not self._own_addresses:
            return []
        shape = ("-z", "--format=%at%n%ae%n%aE%n%s", "--encoding=UTF-8", "--no-merges", "--no-follow")
        reach = (*reach, "--ignore-missing", "HEAD")
        commits: dict[OwnCommit, None] = {}
        log = ask_git(self._folder, "log", *shape, *reach, *self._only_here, seconds=SECONDS)
        for entry in log.decode(errors="replace").split("\0")[:-1]:
            time, address, mapped, subject = entry.split("\n", 3)
            if (
                time.isdecimal()
                and int(time) >= since
                and {address.lower(), mapped.lower()} & self._own_addresses
            ):
                commits[OwnCommit(int(time), one_line(subject, _SUBJECT_LENGTH))] = None
        # Newest first and then turned round, so that those of one second keep their order.
        return sorted(commits, key=attrgetter("time"), reverse=True)[::-1]

    def changes(self, leaving_out: Sequence[str] = ()) -> Uncommitted | None:
        """Return the branch and the uncommitted files. A bare repository has neither."""
        if ("core.bare", "true") in self._config and not self._is_linked():
            return None
        # Comparing a file would run its filter, which is a program that the configuration names.
        filters = {key.rpartition(".")[0] for key, _ in self._config if key.startswith("filter.")}
        config = {f"{name}.{key}": value for name in filters for key, value in _FILTER_OFF.items()}
        options = (
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "-uall",
            "--ignore-submodules=dirty",
        )
        paths = ("--", ".", *(f":(exclude,literal){name}" for name in leaving_out))
        status = ask_git(self._folder, "status", *options, *paths, seconds=SECONDS, config=config)
        entries = iter(os.fsdecode(status).split("\0")[:-1])
        branch, files = None, list[str]()
        for entry in entries:
            if entry.startswith("# branch.head "):
                branch = one_line(entry.split(" ", 2)[2])
            elif entry[0] in _FIELDS_BEFORE_PATH:
                files.append(entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1])
                if entry[0] == "2":  # a rename, whose old name follows
                    next(entries)
        return Uncommitted(None if branch == "(detached)" else branch, tuple(files))

    def _is_linked(self) -> bool:
        git_folder = git_folder_of(str(self.top))
        return git_folder is not None and common_folder(git_folder) != git_folder

    @cached_property
    def _config(self) -> list[tuple[str, str]]:
        return read_config(self._folder, r"^(filter\.|core\.bare$|(user|author)\.email$)", SECONDS)

    @cached_property
    def _own_addresses(self) -> set[str]:
        """From the configuration at every level. With none there, whoever last moved HEAD."""
        named = [value for key, value in self._config if key.endswith(".email")]
        named += filter(None, map(os.environ.get, ("GIT_AUTHOR_EMAIL", "EMAIL")))
        if not named and (git_folder := find_git_folder(str(self.top))):
            moves = read_tail(reflog_path(git_folder), 4096).decode(errors="replace").splitlines()
            named = [move.partition("<")[2].partition(">")[0] for move in moves[-1:]]
        return {address.strip().lower() for address in named}
