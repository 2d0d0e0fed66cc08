"""Finds the existing code that a change repeats, or that one file repeats, and words the advice."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ....errors import InputError
from ....formats.times import DAY
from ....git.files import find_work_tree, git_folder_of
from ....system.folders import Folders
from ..parsing.sources import is_source, is_test, is_unread_source, language_of, stands_alone
from ..parsing.syntax import UnparsableError
from ..summary import LatestCheck, RepeatRow, load_latest, save_latest
from ..turn_starts import turn_start
from .advice import Place, advise
from .changes import Draft, blob_ids_in, commits_made, listed_files, new_code, read_blobs, starting_commit
from .index import Index, Progress, with_index
from .modules import Modules
from .similarity import Likeness, Pairing, compare, could_repeat
from .units import CodeStep, Unit, read_units

Since = str | list[str] | None  # a branch or commit, or the commits that are new beside what is uncommitted
_Unseen = dict[Unit, set[int]]  # the new steps of each unit whose turn to be checked has not ended

_CANDIDATES = 8  # so many units from the index are compared with each new one
_NEW_SHARE = 0.6  # a repeat is new if this much of what its two sides share is new code


class NewRepeat(NamedTuple):
    copy: Place
    of: Place
    similarity: float
    advice: str = ""


class RepeatCheck(NamedTuple):
    root: Path  # the paths are relative to this
    repeats: list[NewRepeat]
    changed_files: int
    skipped: dict[str, str]  # changed files that could not be read whole, each with the reason
    unread: list[str]  # changed files in other languages

    def as_json(self) -> dict[str, Any]:
        return {
            "root": str(self.root),
            "repeats": [
                each.copy._asdict()
                | {"similarity": each.similarity, "of": each.of._asdict(), "message": each.advice}
                for each in self.repeats
            ],
            "changed_files": self.changed_files,
            "skipped": [{"path": path, "reason": reason} for path, reason in self.skipped.items()],
            "unread": dict(Counter(Path(path).suffix.lower() or path for path in self.unread)),
        }


def check_changes(
    folders: Folders, target: Path, since: Since = None, *, untracked: bool = True, progress: Progress = iter
) -> RepeatCheck:
    """Compare the new code in `target`, a real path, with the whole repository, and save the result."""
    if not (work_tree := find_work_tree(str(target))):
        raise InputError(f"{target} is not in a git repository; name a folder in one, or run `git init`")
    root = Path(work_tree)
    ref, undone = (since, ()) if isinstance(since, str) else (None, since or ())
    before = blob_ids_in(root, starting_commit(root, ref), undone)
    is_merging = ref is None and Path(git_folder_of(work_tree) or root, "MERGE_HEAD").exists()
    merged = blob_ids_in(root, "MERGE_HEAD") if is_merging else {}  # what a merge brings in is not new
    present, absent = listed_files(root, untracked=untracked)

    def is_wanted(path: str) -> bool:
        return (root / path).is_relative_to(target)

    def check(index: Index) -> RepeatCheck:
        index.refresh(filter(_is_indexed, present), progress)
        files = index.files
        differing = [path for path in files if not files[path].has(before.get(path), merged.get(path))]
        # Files that were there before come first, because they are likelier to hold the original.
        changed = sorted(filter(language_of, differing), key=lambda path: (path not in before, path))
        unread = sorted(path for path in differing if not language_of(path) and is_wanted(path))
        skipped = {path: files[path].problem for path in changed if files[path].problem}
        gone = sorted(filter(language_of, before.keys() - files.keys() - absent))
        new = {path: units for path in changed if (units := index.units_in(path)) or path not in skipped}
        earlier = [path for path in new if path in before] + list(filter(_is_indexed, gone))
        old: list[Unit] = []
        for path, raw in zip(earlier, read_blobs(root, [before[path] for path in earlier]), strict=True):
            try:
                old += read_units(path, raw)
            except UnparsableError as error:
                skipped[path] = f"its earlier text cannot be read: {error}"
                new.pop(path, None)
        shown = {path: reason for path, reason in skipped.items() if path in files and is_wanted(path)}
        drafts = new_code(old, chain(*new.values()))
        repeats = _find_repeats(index, [each for each in drafts if is_wanted(each.unit.path)])
        return RepeatCheck(root, repeats, sum(map(is_wanted, changed)), shown, unread)

    result = with_index(folders, root, check)
    rows = [
        RepeatRow(copy.path, copy.line, advice, copy.end_line, of.path, of.line, of.end_line)
        for copy, of, _, advice in result.repeats
    ]
    save_latest(folders, root, target, LatestCheck(time.time(), rows, (*result.skipped, *result.unread)))
    return result


def turn_commits(folders: Folders, target: Path, session: str = "", unless_known: float = 0) -> list[str]:
    """Return the commits that an agent's latest turn made in this work tree.

    Where no hook has noted a turn within a day, the commits since the time `unless_known` count, if any.
    """
    began, start = turn_start(str(folders.data), find_work_tree(str(target)) or "", session)
    since, start = (began / 1e9, start) if began / 1e9 > time.time() - DAY else (unless_known, "")
    return commits_made(target, int(since), start) if since else []


def check_turn(folders: Folders, root: Path, session: str) -> list[RepeatRow]:
    """Check what is uncommitted with what a session's turn committed. Return the repeats in the turn's files.

    After a turn that wrote no code, the latest check stands.
    """
    began, _ = turn_start(str(folders.data), str(root), session)

    def is_written(path: str) -> bool:
        file = os.path.join(root, path)
        status = os.lstat(file) if os.path.lexists(file) else None
        return not status or max(status.st_mtime_ns, status.st_ctime_ns) >= began  # `mv` keeps the first

    latest = load_latest(folders, root)
    known = [path for row in (latest.repeats if latest else ()) for path in (row.path, row.of_path)]
    if not any(map(is_written, [*known, *filter(_is_indexed, listed_files(root, untracked=True)[0])])):
        return []
    check_changes(folders, root, turn_commits(folders, root, session))
    latest = load_latest(folders, root) or LatestCheck(0, [])
    rows = [row._replace(session=session) if is_written(row.path) else row for row in latest.repeats]
    save_latest(folders, root, root, latest._replace(repeats=rows))
    return [row for row in rows if is_written(row.path)]


def check_file(folders: Folders, workspace: Path, file: Path, progress: Progress = iter) -> RepeatCheck:
    """Compare all of `file` with the other files of its repository, or else of its folder."""
    if work_tree := find_work_tree(str(file)):
        root = Path(work_tree)
        paths = listed_files(root, untracked=True)[0]
    else:
        root = workspace
        paths = [each.relative_to(root).as_posix() for each in file.parent.iterdir()]
    path = file.relative_to(root).as_posix()

    def from_workspace(place: Place) -> Place:
        return place._replace(path=Path(os.path.relpath(root / place.path, workspace)).as_posix())

    def check(index: Index) -> RepeatCheck:
        index.refresh({*filter(_is_indexed, paths), path}, progress)
        repeats = [
            each._replace(copy=from_workspace(each.copy), of=from_workspace(each.of))
            for each in _find_repeats(index, list(map(Draft, index.units_in(path))))
            if each.of.path != path
        ]
        return RepeatCheck(workspace, repeats, 1, {}, [])

    return with_index(folders, root, check)


def _is_indexed(path: str) -> bool:
    """Tell whether the index follows a file. Of one in another language, it knows only when it changes."""
    return (is_source(path) or is_unread_source(path)) and not is_test(path)


def _find_repeats(index: Index, drafts: Sequence[Draft]) -> list[NewRepeat]:
    """Return the repeats in the drafts' new steps. Of two new copies, the later one repeats the earlier."""
    unseen = {draft.unit: draft.open for draft in drafts}
    brand_new = {draft.unit for draft in drafts if len(draft.open) == len(draft.unit.steps)}
    repeats: list[NewRepeat] = []
    for draft in drafts:
        if not draft.unit.is_accepted and could_repeat(draft.open_steps()):
            repeats += _repeats_in(index, draft, unseen, brand_new)
        unseen.pop(draft.unit, None)
    # A repeat that lies inside another, such as an inner function's, is left out.
    outermost: list[NewRepeat] = []
    for repeat in sorted(repeats, key=lambda each: (each.copy.path, each.copy.line, -each.copy.end_line)):
        last = outermost[-1].copy if outermost else None
        if not last or last.path != repeat.copy.path or last.end_line < repeat.copy.end_line:
            outermost.append(repeat)
    modules = Modules(index.root, index.files if outermost else ())
    return [
        NewRepeat(copy, of, round(alike, 2), advise(modules, copy, of, alike))
        for copy, of, alike, _ in outermost
    ]


def _repeats_in(index: Index, draft: Draft, unseen: _Unseen, brand_new: set[Unit]) -> Iterator[NewRepeat]:
    """Yield one draft's repeats, which do not overlap.

    The new steps in `unseen` cannot be originals yet. The units in `brand_new` have no old step.
    """
    unit = draft.unit
    candidates = (other for other in index.resembling(draft.open_steps()) if _can_share(unit, other))
    others = (_without(other, unseen.get(other, set())) for other in candidates)
    # The new steps are also tried alone, because the best run of the whole unit may be an old repeat.
    fresh = _without(unit, set(range(len(unit.steps))) - draft.open)
    found: list[tuple[Likeness, Unit]] = []
    for other in islice((each for each in others if each.steps), _CANDIDATES):
        share_a_class = bool(unit.scope) and unit.scope == other.scope
        are_siblings = other.path == unit.path and (share_a_class or other in brand_new)
        is_itself = (other.path, other.function, other.line) == (unit.path, unit.function, unit.line)
        for ours in (fresh,) if fresh is unit or is_itself else (unit, fresh):
            likeness = compare(ours, other, are_siblings=are_siblings)
            if likeness and _is_new(likeness.pairing, fresh):
                found.append((likeness, other))
                break
    # Where several originals match the same steps, only the best is named.
    taken: set[CodeStep] = set()
    for likeness, other in sorted(found, key=lambda each: _rank(*each)):
        our_run, their_run = likeness.pairing.spanned
        if taken.isdisjoint(our_run):
            taken.update(unit.steps if likeness.is_all_of_ours else our_run)
            copy = _place(unit, our_run, likeness.is_all_of_ours)
            yield NewRepeat(copy, _place(other, their_run, likeness.is_all_of_theirs), likeness.similarity)


def _can_share(unit: Unit, other: Unit) -> bool:
    """Tell whether one helper could serve both: one language, not two examples, and not nested."""
    families = {language.family for each in (unit, other) if (language := language_of(each.path))}
    if len(families) > 1 or (stands_alone(unit.path) and stands_alone(other.path)):
        return False
    if unit.path != other.path or unit == other or not (unit.is_function and other.is_function):
        return True
    return set(unit.steps).isdisjoint(other.steps) or unit.line > other.end_line or other.line > unit.end_line


def _without(unit: Unit, positions: set[int]) -> Unit:
    """Return the unit without the steps at those positions."""
    if not positions:
        return unit
    steps = tuple(step for at, step in enumerate(unit.steps) if at not in positions)
    return unit._replace(steps=steps, is_function=False)


def _is_new(pairing: Pairing, fresh: Unit) -> bool:
    """Tell whether enough of what the two sides share is among the new steps, which `fresh` holds."""
    new = sum(pair.shared for pair in pairing.pairs if pairing.ours[pair.ours] in fresh.steps)
    return new >= _NEW_SHARE * pairing.shared


def _rank(likeness: Likeness, other: Unit) -> tuple[bool, float, str, int]:
    """Order whole functions before runs, and then those that share the most."""
    return not likeness.is_all_of_ours, -likeness.pairing.shared * likeness.similarity, other.path, other.line


def _place(unit: Unit, run: Sequence[CodeStep], whole: bool) -> Place:
    lines = (unit.line, unit.end_line) if whole else (run[0].line, run[-1].end_line)
    return Place(unit.path, *lines, unit.function or None, whole)
