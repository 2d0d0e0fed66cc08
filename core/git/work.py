"""Asks git for the user's work in a repository: their commits, the branch and the uncommitted files.

Nothing here is stored. Each question raises `TidelampError` for a repository that is slow or broken.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..formats.text import one_line
from .files import find_work_tree, git_folder_of, is_bare, main_path, read_branch, read_tail, reflog_path
from .run import ask_git

SECONDS = 3

_SUBJECT_LENGTH = 200
_CONFIG_KEYS = r"^(filter\.|core\.bare$|(user|author)\.email$)"
_FILTER_OFF = {"clean": "", "process": "", "required": "false"}
_LOG = ("log", "-z", "--format=%at%n%ae%n%aE%n%s", "--encoding=UTF-8", "--no-merges", "--no-follow")
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty")


class OwnCommit(NamedTuple):
    time: float  # when it was written, which a rebase does not change
    subject: str


class Uncommitted(NamedTuple):
    branch: str | None  # `None` with a detached head
    files: tuple[str, ...]  # named from the repository's top


class Checkout:
    """A folder in a repository. One below the top sees only the commits and files that touch it."""

    def __init__(self, folder: Path, top: str) -> None:
        self._folder, self._git_folder = folder, git_folder_of(top)
        self.top = Path(top)
        self.repository = Path(main_path(top, self._git_folder))  # in a linked work tree, this is not `top`

    @classmethod
    def at(cls, folder: Path) -> "Checkout | None":
        """Return the checkout of `folder`, or `None` outside any repository."""
        top = str(folder) if is_bare(str(folder)) else find_work_tree(str(folder))
        return cls(folder, top) if top else None

    def own_commits(self, since: float, limit: int = -1) -> list[OwnCommit]:
        """Return the user's commits on every local branch, oldest first. A rebased copy counts once."""
        commits = self._log(f"--max-age={max(0, int(since))}", f"--max-count={limit}", "--branches")
        return [commit for commit in commits if commit.time >= since]

    def commits_made_here(self) -> list[OwnCommit]:
        """Return the user's commits that were made in this work tree, as far back as its reflog goes."""
        return self._log("--walk-reflogs", "-E", "--grep-reflog=^(commit|cherry-pick|revert|am)")

    def changes(self, leaving_out: Sequence[str] = ()) -> Uncommitted | None:
        """Return the branch and the uncommitted files, or `None` for a bare repository."""
        if ("core.bare", "true") in self._config and self.top == self.repository:
            return None
        # Comparing a file would run its filter, which is a program that the configuration names.
        filters = {key.rpartition(".")[0] for key, _ in self._config if key.startswith("filter.")}
        config = {f"{name}.{key}": value for name in filters for key, value in _FILTER_OFF.items()}
        paths = ("--", ".", *(f":(exclude,literal){name}" for name in leaving_out))
        status = ask_git(self._folder, *_STATUS, *paths, seconds=SECONDS, config=config)
        entries, files = iter(os.fsdecode(status).split("\0")[:-1]), list[str]()
        for entry in entries:  # each is two letters, a space and a name
            files.append(entry[3:])
            if {"R", "C"} & set(entry[:2]):  # a rename or a copy is followed by the old name
                next(entries)
        branch = self._git_folder and one_line(read_branch(self._git_folder))
        return Uncommitted(branch or None, tuple(files))

    def _log(self, *selection: str) -> list[OwnCommit]:
        """Return the user's commits among those that the options of `git log` select, oldest first."""
        if not self._own_addresses:
            return []
        only_here = ["."] if self._folder != self.top else []
        arguments = (*_LOG, *selection, "--ignore-missing", "HEAD", "--", *only_here)
        log = ask_git(self._folder, *arguments, seconds=SECONDS)
        commits: dict[OwnCommit, None] = {}
        for entry in log.decode(errors="replace").split("\0")[:-1]:
            time, address, mapped, subject = entry.split("\n", 3)
            if time.isdecimal() and {address.lower(), mapped.lower()} & self._own_addresses:
                commits[OwnCommit(int(time), one_line(subject, _SUBJECT_LENGTH))] = None
        # Sorting in git's own direction, newest first, keeps the commits of one second in their order.
        return sorted(commits, key=lambda commit: commit.time, reverse=True)[::-1]

    @cached_property
    def _config(self) -> list[tuple[str, str]]:
        """Return the settings that matter here. Git is asked, because its files can include others."""
        query = ("config", "-z", "--get-regexp", _CONFIG_KEYS)
        listed = os.fsdecode(ask_git(self._folder, *query, may_be_empty=True, seconds=SECONDS))
        return [(key, value) for key, _, value in (entry.partition("\n") for entry in listed.split("\0"))]

    @cached_property
    def _own_addresses(self) -> set[str]:
        """Return the user's addresses from the configuration, or else that of whoever last moved HEAD."""
        named = [value for key, value in self._config if key.endswith(".email")]
        named += filter(None, map(os.environ.get, ("GIT_AUTHOR_EMAIL", "EMAIL")))
        if not named and self._git_folder:
            moves = read_tail(reflog_path(self._git_folder), 4096).decode(errors="replace").splitlines()
            named = [move.partition("<")[2].partition(">")[0] for move in moves[-1:]]
        return {address.strip().lower() for address in named}
