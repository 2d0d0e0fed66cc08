"""Asks git for the files and their earlier text, and works out which steps of a change are new.

Only git commands that read objects and list names are run. `diff` and `status` would run the filters,
converters and file monitor that a repository's configuration names.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from io import BytesIO
from itertools import takewhile
from pathlib import Path

from ....errors import InputError, TidelampError
from ....formats.text import one_line
from ....git.run import ask_git, run_git
from .similarity import Alignment, Pair, clues
from .units import CodeStep, Unit

_SECONDS = 300  # enough to list a huge work tree on a cold disk
_FILE_MODES = ("100644", "100755")
_MOVED_LIKENESS = 0.6  # old and new code that is this similar counts as moved
_MOVED_STEPS = 3  # fewer steps that reappear elsewhere are chance
_ORIGINS = 4  # so many old units are tried as the origin of each new one
_COMMON = 50  # so many old units are considered for one clue


def starting_commit(root: Path, ref: str | None) -> str | None:
    """Return the commit at which this branch left `ref`: HEAD by default, and None before any commit."""
    name = "HEAD" if ref is None else ref
    is_name = name and not name.startswith(("-", "^")) and "\0" not in name
    found = run_git(root, "rev-parse", "--verify", "-q", f"{name}^{{commit}}" if is_name else "")
    if found.code > 1:
        reason = one_line(found.complaint.partition("\n")[0].removeprefix("fatal: "))
        raise InputError(f"git cannot open the repository in {root}: {reason}")
    commit = found.output.strip()
    if ref is None:
        return commit or None
    if not commit:
        remedy = "name a branch, tag or commit, or fetch it first"
        raise InputError(f"git knows no commit '{one_line(ref)}' here; {remedy}")
    return run_git(root, "merge-base", commit, "HEAD", seconds=_SECONDS).output.strip() or commit


def commits_made(root: Path, since: int, last_entry: str) -> list[str]:
    """Return the commits made here since that time and reflog entry, newest first, as "ID PARENT".

    The reflog tells them from those that a checkout, a merge or a pull brought in.
    """
    form = ("--no-show-signature", "--date=unix", "--format=%gd %P%x00%H %gs", "--max-count=500")
    listed = run_git(root, "log", "--walk-reflogs", *form, "HEAD", "--").output
    # A row holds the time, the parents, the whole entry, and the entry's commit and reason.
    rows = re.findall(r"\{(\d+)\} (.*)\0((\w+) (.*))", listed)
    later = takewhile(lambda row: int(row[0]) >= since and row[2] != last_entry, rows)
    # An amended commit adds only what its earlier form, which is the entry before it, did not have.
    return [
        f"{made} {earlier[3] if earlier and why.startswith('commit (amend') else parents}"
        for (_, parents, _, made, why), earlier in zip(later, [*rows[1:], None], strict=False)
        if re.match(r"commit(?! \(merge)", why)
    ]


def listed_files(root: Path, *, untracked: bool) -> tuple[list[str], set[str]]:
    """Return the work tree's files that are not ignored, and those that a sparse checkout leaves out."""
    others = ("--others", "--exclude-standard") if untracked else ()
    rows = _rows(root, "ls-files", "-z", "-t", "--cached", *others)
    return sorted({row[2:] for row in rows}), {row[2:] for row in rows if row[0] == "S"}


def blob_ids_in(root: Path, commit: str | None, undone: Iterable[str] = ()) -> dict[str, str]:
    """Return the id of each ordinary file in the commit, by its path, as if the `undone` were never made."""
    rows = (row.partition("\t") for row in (_rows(root, "ls-tree", "-r", "-z", commit) if commit else ()))
    ids = {path: facts.rpartition(" ")[2] for facts, _, path in rows if facts.startswith(_FILE_MODES)}
    for new, old in ([blob_ids_in(root, each) for each in pair.split(" ")[:2]] for pair in undone):
        ids |= {path: old.get(path, "") for path, _ in new.items() ^ old.items()}
    return {path: blob for path, blob in ids.items() if blob}


def _rows(root: Path, *arguments: str) -> list[str]:
    return os.fsdecode(ask_git(root, *arguments, seconds=_SECONDS)).split("\0")[:-1]


def read_blobs(root: Path, ids: Sequence[str]) -> Iterator[bytes]:
    """Yield the content of each blob, in order."""
    output = BytesIO(run_git(root, "cat-file", "--batch", text="\n".join(ids), seconds=_SECONDS).raw_output)
    for _ in ids:
        size = output.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise TidelampError("this clone lacks the earlier text of a file; clone without --filter")
        yield output.read(int(size) + 1)[:-1]  # git adds a line feed after each


class Draft:
    """Holds a unit and its "open" steps: those not yet matched with the other side of the change."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.open = set(range(len(unit.steps)))

    def open_steps(self) -> list[CodeStep]:
        return [self.unit.steps[at] for at in sorted(self.open)]


def new_code(before: Iterable[Unit], after: Iterable[Unit]) -> list[Draft]:
    """Return the units of `after` that have new steps: neither kept, edited in place nor moved.

    An old step accounts for only one new step. So if code was both moved and copied, one copy is new.
    """
    old, new = list(map(Draft, before)), list(map(Draft, after))
    _settle_identical(old, new, lambda unit: (unit.path, unit.function))
    _settle_identical(old, new, lambda unit: unit.function)
    _settle_edited(old, new)
    _settle_identical(old, new, lambda _: None)
    _settle_moved([draft for draft in old if draft.open], [draft for draft in new if draft.open])
    return [draft for draft in new if draft.open]


def _settle_identical(old: Sequence[Draft], new: Sequence[Draft], key: Callable[[Unit], Hashable]) -> None:
    """Match units that have the same key and the same open steps."""
    waiting: dict[Hashable, list[Draft]] = defaultdict(list)
    for draft in old:
        waiting[key(draft.unit), *(step.words for step in draft.open_steps())].append(draft)
    for draft in new:
        if same := waiting.get((key(draft.unit), *(step.words for step in draft.open_steps()))):
            same.pop().open.clear()
            draft.open.clear()


def _settle_edited(old: Sequence[Draft], new: Sequence[Draft]) -> None:
    """Match the steps of functions that kept their file and name, and of files' top levels."""
    waiting: dict[tuple[str, str], list[Draft]] = defaultdict(list)
    for draft in old:
        if draft.open and (draft.unit.function or not draft.unit.is_function):
            waiting[draft.unit.path, draft.unit.function].append(draft)
    for draft in new:
        if draft.open and (earlier := waiting.get((draft.unit.path, draft.unit.function))):
            origin = earlier.pop(0)
            # The longest unchanged run goes first, because aligning takes quadratic time.
            now, then = ([step.words for step in each.open_steps()] for each in (draft, origin))
            ours, theirs, size = SequenceMatcher(None, now, then, autojunk=False).find_longest_match()
            _settle(origin, draft, [Pair(ours + at, theirs + at, 0) for at in range(size)])
            _settle(origin, draft, Alignment(draft.open_steps(), origin.open_steps()).whole().pairs)


def _settle_moved(old: Sequence[Draft], new: Sequence[Draft]) -> None:
    """Match the remaining steps with those of the old units that share the most clues with them."""
    holders: dict[int, list[int]] = defaultdict(list)
    for at, draft in enumerate(old):
        for clue in clues(draft.open_steps()):
            holders[clue].append(at)
    moves: list[tuple[int, int, int]] = []
    for at, draft in enumerate(new):
        own = clues(draft.open_steps())
        votes = Counter(each for clue in own for each in holders.get(clue, ())[:_COMMON])
        moves += [(-count, at, origin) for origin, count in votes.most_common(_ORIGINS)]
    for _, at, origin in sorted(moves):
        while new[at].open and old[origin].open and (pairs := _moved(new[at], old[origin])):
            _settle(old[origin], new[at], pairs)


def _moved(draft: Draft, origin: Draft) -> Sequence[Pair]:
    """Return the pairs of open steps that moved from `origin` to `draft`, as a whole or as one run."""
    alignment = Alignment(draft.open_steps(), origin.open_steps())
    if (whole := alignment.whole()).similarity(whole.ours, whole.theirs) >= _MOVED_LIKENESS:
        return whole.pairs
    run = alignment.run()
    is_moved = len(run.pairs) >= _MOVED_STEPS and run.similarity(*run.spanned) >= _MOVED_LIKENESS
    return run.pairs if is_moved else []


def _settle(origin: Draft, draft: Draft, pairs: Sequence[Pair]) -> None:
    """Close the paired steps on both sides."""
    ours, theirs = sorted(draft.open), sorted(origin.open)
    draft.open -= {ours[pair.ours] for pair in pairs}
    origin.open -= {theirs[pair.theirs] for pair in pairs}
