"""Asks git for the user's work in a repository: their commits, the branch and the uncommitted files.

Nothing here is stored. Each question raises `TidelampError` for a repository that is slow or broken.

No filter is run, so a file under one, such as Git LFS, may count as uncommitted once it is touched. Stashes
and ignored files never count.
"""

import os
import re
import time
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width, normalize

from ..errors import TidelampError
from ..formats.text import one_line
from ..formats.times import DAY, local_day
from ..system.stalls import StalledError, mount_responds
from .files import (
    common_folder,
    find_work_tree,
    git_folder_of,
    is_bare,
    main_path,
    read_branch,
    read_reflog,
    read_tail,
)
from .run import ask_git

SECONDS = 3
# Git ends a walk by date at the first old commit, so one made under a wrong clock would hide all before it.
# This many of the newest are therefore read whatever their dates.
NEWEST_COMMITS = 5000

_tidied = partial(one_line, limit=200)  # makes a subject fit to show
_CONFIG_KEYS = r"^(filter\.|core\.bare$|(user|author)\.(email|name)$|github\.user$)"
_FILTER_OFF = {"clean": "", "process": "", "required": "false"}
# `--ignore-missing` passes over a broken ref, and over the HEAD of a repository with no commit.
_LOG = ("log", "-z", "--encoding=UTF-8", "--no-follow", "--date=unix", "--ignore-missing", "--stdin")
_CO_AUTHORS = "%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x09)"
_TRAILERS = {"trailer.co.key": "Co-authored-by"}  # git then finds it beside other text too, as in "Closes #1"
_COMMIT_FIELDS = ("%at", "%ct", "%s", "%H", f"%an <%ae>%x09{_CO_AUTHORS}")
_MOVE_FIELDS = ("%gD", "%gs", "%gn <%ge>", "%H", "%P", "%at", "%s")
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty")
_SUBMODULES = ("config", "-z", "--file=.gitmodules", "--no-includes", "--get-regexp", r"\.path$")

# These match the messages in git's reflog.
_COMMITS = re.compile(r"commit|cherry-pick|revert|am|rebase.*\((reword|squash)\)")
_REWORDS = re.compile(r"commit \(amend\)|rebase.*\((reword|squash)\)")
_REWORKS = re.compile(r"commit \((amend|merge)\)|cherry-pick|am|.*: Merge made")
_REWRITES = re.compile(r"reset: |rebase.*\(start\)")
_LEAVES_BRANCH = re.compile(r"checkout: |branch: Reset|reset: moving to (?!HEAD|@|\S*[~^]|[0-9a-f]{7,}$)")

# This is a forge's no-reply address, such as 12+ada@users.noreply.github.com. Its group is the login.
_NO_REPLY = re.compile(r"(?:\d+[+-])?(.+)@(?:users\.noreply|noreply)\..+")


class Commit(NamedTuple):
    time: float  # when it was written, which a rebase does not change
    subject: str
    id: str
    people: list[str]  # its author and co-authors
    made_in: Path | None = None  # the work tree, for as long as its reflog tells


class Uncommitted(NamedTuple):
    branch: str | None  # `None` with a detached head
    files: tuple[str, ...]  # named from the repository's top, and in another work tree by their whole path
    has_stash: bool

    @property
    def if_clean(self) -> str:
        """Return the words for a checkout that has no uncommitted file."""
        return "only stashed changes" if self.has_stash else "all committed"


class _Move(NamedTuple):
    """An entry of a work tree's reflog, with the commit that HEAD moved to."""

    head: str
    time: int
    message: str
    mover: str
    commit: str
    parents: str
    written: tuple[float, str]  # the commit's date and subject, which its rebased copies share


class _User:
    """Knows the user by the `contacts` that git would sign with, each written as "Name <address>".

    A forge signs a squashed commit with the account's name and address, which git here may not know. So a
    full name is enough, and so is a no-reply address with the user's login. A single name is too common: it
    counts only with a no-reply address, or with one of those `used_here`, in this clone.

    A colleague with the same full name looks just like the user's other address, so only `.mailmap` can
    tell the two apart.
    """

    def __init__(self, contacts: Collection[str], used_here: Collection[str]) -> None:
        self._addresses = set(map(_address_of, contacts)) - {""}
        self._names = set(map(_name_of, contacts)) - {""}
        self._used_here = set(map(_address_of, used_here))
        logins = (_NO_REPLY.sub(r"\1", each).partition("@")[0] for each in self._addresses)
        self._logins = {*logins, *self._names}

    def __contains__(self, contact: str) -> bool:
        name, address = _name_of(contact), _address_of(contact)
        no_reply = _NO_REPLY.fullmatch(address)
        if address in self._addresses or (no_reply and no_reply[1] in self._logins):
            return True
        is_full = " " in name or "W" in map(east_asian_width, name[:1])  # as in Chinese, with no space
        return name in self._names and bool(is_full or no_reply or address in self._used_here)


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

    def own_commits(self, since: float, limit: int = 0) -> list[Commit]:
        """Return the user's commits, oldest first and without merges. A rebased copy counts once.

        They come from every branch, tag and work tree, and from the deleted or squashed branches that the
        reflog remembers. With a `limit`, only so many commits of the local branches are looked at.
        """
        moves = [] if limit else self._moves
        heads = ["HEAD", *self._trees]
        if self._git_folder and not (limit or moves):  # git passes over the reflog of a broken branch
            heads += (made for _, made in read_reflog(self._git_folder) if made)
        branches = ["--branches"] if limit else ["--branches", "--remotes", "--tags"]
        found = self._own(self._written_since(since, limit, heads, *branches), moves)
        steps = [(newer, older) for newer, older in pairwise(moves) if older.time >= since - DAY]
        left = {older.commit for newer, older in steps if _LEAVES_BRANCH.match(newer.message)}
        later = (step for step in steps if local_day(step[0].time) != local_day(step[1].written[0]))
        rewritten = {older.commit for newer, older in later if _REWRITES.match(newer.message)}
        # A deleted branch fills in the seconds that have no commit, and a rewritten one only whole days.
        for tips, period_of in ((left, int), (rewritten, local_day)):
            if tips and (gone := self._written_since(since, limit, tips, "--not", *heads, *branches)):
                taken = {period_of(each.time) for each in found}
                found += self._own([each for each in gone if period_of(each.time) not in taken], moves)
        made_in = {each.written: self._trees[each.head] for each in moves if _COMMITS.match(each.message)}
        commits: dict[tuple[float, str], Commit] = {}
        for each in found:
            key = each.time, each.subject
            commits.setdefault(key, each._replace(made_in=made_in[key]) if key in made_in else each)
        # Only a commit's last wording counts, though a remote's branch may still have an earlier one.
        last: dict[tuple[float, str], tuple[float, str]] = {}
        for new, old in steps:
            if _REWORDS.match(new.message) and new.parents == old.parents:
                last.setdefault(old.written, last.get(new.written, new.written))
        for outdated in (old for old, new in last.items() if old != new and new in commits):
            commits.pop(outdated, None)
        # Sorting in git's own direction, newest first, keeps the commits of one second in their order.
        return sorted(commits.values(), key=lambda commit: commit.time, reverse=True)[::-1]

    def days_of_rework(self) -> set[str]:
        """Return the local days on which git made a commit that is no new work, such as a merge or a copy."""
        made = ((local_day(each.time), each) for each in self._moves if _COMMITS.match(each.message))
        copied = {day for day, each in made if day != local_day(each.written[0])}
        return copied | {local_day(each.time) for each in self._moves if _REWORKS.match(each.message)}

    def submodules_worked_in(self) -> Iterator[Path]:
        """Yield the submodules in which a commit was made. The others hold only what was fetched."""
        for inner in self._submodules.values():
            if any(made for _, made in read_reflog(str(inner._git_folder))):
                yield inner.top
            yield from inner.submodules_worked_in()

    def addresses(self) -> set[str]:
        """Return the addresses that git would sign with here."""
        return set(map(_address_of, self._contacts)) - {""}

    def changes(self, leaving_out: Sequence[str] = (), apart: Container[Path] = ()) -> Uncommitted | None:
        """Return the branch and the uncommitted files, or `None` for a bare repository with no work tree.

        The main folder also has the files of its linked work trees, except of those that are `apart`.
        """
        is_main, inside = self.top == self.repository, self._folder.relative_to(self.top)
        linked = [tree for tree in self._trees.values() if is_main and tree != self.top and tree not in apart]
        has_own_files = not (is_main and ("core.bare", "true") in self._config)
        if not (has_own_files or linked):
            return None
        own = self._files(leaving_out) if has_own_files else ()
        files = [name for name in own if self.top / name not in self._trees.values()]
        for tree in linked:
            if not mount_responds(tree):
                raise StalledError(tree)
            if os.path.isdir(tree / inside) and git_folder_of(str(tree)):  # else it was deleted
                twin = Checkout(tree / inside, str(tree))
                files += ((tree / name).as_posix() for name in twin._files(leaving_out))
            elif os.path.isfile(tree / ".git") and not git_folder_of(str(tree)):
                raise TidelampError(f"{tree} has lost its repository; run `git worktree repair`")
        # A bare repository's own HEAD is nobody's branch, so its first work tree stands in.
        git_folder = self._git_folder if has_own_files else git_folder_of(str(min(linked)))
        branch = git_folder and one_line(read_branch(git_folder))
        stashes = Path(common_folder(self._git_folder or str(self.top)), "logs/refs/stash")
        return Uncommitted(branch or None, tuple(files), os.path.isfile(stashes))

    def _files(self, leaving_out: Sequence[str]) -> Iterator[str]:
        """Yield the uncommitted files of this work tree and of its submodules."""
        # Comparing a file would run its filter, which is a program that the configuration names. A submodule
        # has filters of its own, so git must not enter it by itself.
        filters = {key.rpartition(".")[0] for key, _ in self._config if key.startswith("filter.")}
        config = {f"{name}.{key}": value for name in filters for key, value in _FILTER_OFF.items()}
        paths = ("--", ".", *(f":(exclude,literal){name}" for name in leaving_out))
        status = ask_git(self._folder, *_STATUS, *paths, seconds=SECONDS, config=config)
        entries = iter(os.fsdecode(status).split("\0")[:-1])
        for entry in entries:  # each is two letters, a space and a name
            yield entry[3:]
            if {"R", "C"} & set(entry[:2]):  # a rename or a copy is followed by the old name
                next(entries)
        for name, inner in self._submodules.items():
            yield from (f"{name}/{each}" for each in inner._files(leaving_out))

    def _written_since(self, since: float, limit: int, starts: Iterable[str], *options: str) -> list[Commit]:
        """Return the commits, but no merges, that `starts` reach and that were written from `since` on."""
        log = partial(self._log, _COMMIT_FIELDS, starts, "--no-merges", *options)
        wants_all = since <= DAY and not limit
        newest = [] if wants_all else list(log(f"--max-count={limit or NEWEST_COMMITS}"))
        has_more, oldest = wants_all or len(newest) == NEWEST_COMMITS, 0 if wants_all else max(0, int(since))
        others = log(f"--max-age={oldest}", seconds=10 * SECONDS) if has_more else ()
        split = cache(re.compile("\t").split)  # commits by the same people share one list
        by_id = {
            commit_id: Commit(when, _tidied(subject), commit_id, split(people))
            for written, committed, subject, commit_id, people in chain(newest, others)
            if (when := _date_of(written, committed)) >= since
        }
        return list(by_id.values())

    def _log(
        self, fields: Sequence[str], starts: Iterable[str], *options: str, seconds: float = 0
    ) -> Iterator[tuple[str, ...]]:
        """Yield those fields of each commit that `git log` reaches from `starts`, one commit at a time."""
        arguments = (*_LOG, f"--format={'%n'.join(fields)}", *options, *(() if "--" in options else ("--",)))
        text = "\n".join(starts)
        log = ask_git(self._folder, *arguments, text=text, seconds=seconds or SECONDS, config=_TRAILERS)
        for entry in re.finditer(rb"([^\0]*)\0", log):
            yield tuple(entry[1].decode(errors="replace").split("\n", len(fields) - 1))

    def _own(self, commits: list[Commit], moves: list[_Move]) -> list[Commit]:
        """Return those commits that are the user's, and that touch this folder."""
        mine = self._own_among({person for each in commits for person in each.people}, moves)
        commits = [each for each in commits if mine.intersection(each.people)]
        if commits and self._folder != self.top:
            touching = set(self._log(["%H"], (each.id for each in commits), "--no-walk", "--", "."))
            return [each for each in commits if (each.id,) in touching]
        return commits

    def _own_among(self, people: set[str], moves: list[_Move]) -> set[str]:
        """Return the authors who are the user. `.mailmap` joins people, and tells namesakes apart."""
        if people <= {"", *self._contacts}:
            return people - {""}
        asked = [each for each in (*self._contacts, *people) if re.fullmatch("[^<>]*<[^<>]*>", each)]
        answer = ask_git(self._folder, "check-mailmap", "--stdin", text="\n".join(asked), seconds=SECONDS)
        mapped = dict(zip(asked, answer.decode(errors="replace").split("\n"), strict=False))
        contacts = [*self._contacts, *(mapped.get(each, each) for each in self._contacts)]
        user = _User(contacts, {each.mover for each in moves})
        return {each for each in people if mapped.get(each, each) in user}

    def _settings(self, *query: str) -> list[tuple[str, str]]:
        """Run a `git config -z` command, and return each key with its value."""
        listed = os.fsdecode(ask_git(self.top, *query, may_be_empty=True, seconds=SECONDS))
        return [(key, value) for key, _, value in (entry.partition("\n") for entry in listed.split("\0"))]

    @cached_property
    def _config(self) -> list[tuple[str, str]]:
        """Return the settings that matter here. Git is asked, because its files can include others."""
        return self._settings("config", "-z", "--get-regexp", _CONFIG_KEYS)

    @cached_property
    def _submodules(self) -> dict[str, "Checkout"]:
        """Return the submodules that are checked out below this folder, by their paths from the top."""
        listed = self._settings(*_SUBMODULES) if os.path.isfile(self.top / ".gitmodules") else ()
        paths = {name: Path(os.path.realpath(self.top / name)) for _, name in listed}
        inside = ((name, path) for name, path in paths.items() if self._folder in path.parents)
        return {name: Checkout(path, str(path)) for name, path in inside if git_folder_of(str(path))}

    @cached_property
    def _trees(self) -> dict[str, Path]:
        """Return the folder of each work tree, by git's name for its HEAD."""
        trees = {"main-worktree/HEAD": self.repository}
        for file in Path(common_folder(self._git_folder or str(self.top))).glob("worktrees/*/gitdir"):
            dot_git = os.path.join(file.parent, os.fsdecode(read_tail(str(file), 4096).strip()))
            trees[f"worktrees/{file.parent.name}/HEAD"] = Path(os.path.normpath(dot_git)).parent
        return trees

    @cached_property
    def _moves(self) -> list[_Move]:
        """Return the reflog of one work tree after another, each with its newest entry first."""
        rows = dict.fromkeys(self._log(_MOVE_FIELDS, (), "--walk-reflogs", *self._trees))
        moves = [
            _Move(head, int(when), message, mover, commit, parents, (_date_of(at, when), _tidied(subject)))
            for selector, message, mover, commit, parents, at, subject in rows
            for head, when in re.findall(r"(.*)@\{(\d+)\}", selector)
            if head in self._trees
        ]
        return sorted(moves, key=lambda move: move.head)

    @cached_property
    def _contacts(self) -> list[str]:
        """Return the user's names and addresses from the configuration, or else whoever last moved HEAD."""
        variables = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "EMAIL")
        named = [*self._config, *((name.lower(), os.getenv(name, "")) for name in variables)]
        names = [value for key, value in named if value and key.endswith(("name", "github.user"))]
        addresses = [value for key, value in named if value and key.endswith("email")]
        contacts = [f"{name} <{address}>" for name in names or [""] for address in addresses]
        return contacts or [each.mover for each in self._moves[:1]]


def _date_of(written: str, committed: str) -> int:
    """Return when a commit was written. If that date cannot be true, return when it was committed, or 0."""
    dates = (int(each) for each in (written, committed) if each.isdecimal())
    return next((each for each in dates if DAY < each < time.time() + DAY), 0)


def _address_of(contact: str) -> str:
    """Return the address in "Name <address>", in lower case."""
    return contact.rpartition("<")[2].rstrip("> ").strip().lower()


def _name_of(contact: str) -> str:
    return " ".join(normalize("NFC", contact.rpartition("<")[0]).casefold().split())
