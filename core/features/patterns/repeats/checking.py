"""The two questions: what does a change repeat, and what does one file repeat."""

import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ....errors import InputError
from ....git.files import find_work_tree
from ....system.folders import Folders
from ..languages import UnparsableError
from ..summary import LatestCheck, save_latest
from .git_reader import GitReader
from .index import Index, Progress, read_units, with_index
from .novelty import Draft, new_code
from .search import NewRepeat, Place, find_repeats
from .selection import compared
from .steps import Unit


class RepeatCheck(NamedTuple):
    root: Path  # paths are relative to it
    repeats: list[NewRepeat]
    changed_files: int
    skipped: dict[str, str]  # changed files that could not be read, each with the reason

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
        }


def check_changes(
    folders: Folders,
    target: Path,
    since: str | None = None,
    *,
    untracked: bool = True,
    progress: Progress = iter,
) -> RepeatCheck:
    """What is new in `target`, a real path, against the whole repository."""
    if not (work_tree := find_work_tree(str(target))):
        raise InputError(f"{target} is not in a git repository; name a folder in one, or run `git init`")
    root = Path(work_tree)
    git = GitReader(root)
    commit = git.starting_point(since)
    present, absent = git.files(untracked=untracked)
    blob_ids = git.blob_ids(commit) if commit else {}
    before = {path: blob_ids[path] for path in compared(blob_ids)}

    def is_wanted(path: str) -> bool:
        return (root / path).is_relative_to(target)

    def check(index: Index) -> RepeatCheck:
        index.refresh(compared(present), progress)
        changed = [
            path for path, file in index.files.items() if before.get(path) not in file.blob_ids.split()
        ]
        skipped = {path: index.files[path].problem for path in changed if index.files[path].problem}
        gone = sorted(before.keys() - index.files.keys() - absent)
        # A file that was there before is likelier to hold the original.
        changed.sort(key=lambda path: (path not in before, path))
        edited, gone = _without_renames(index, changed, gone, before)
        earlier = [path for path in edited if path in before and path not in skipped] + gone
        old = list(_earlier_units(git, {path: before[path] for path in earlier}, skipped))
        new = [unit for path in edited if path not in skipped for unit in index.units_in(path)]
        return RepeatCheck(
            root,
            find_repeats(index, new_code(old, new), is_wanted),
            sum(map(is_wanted, changed)),
            {path: reason for path, reason in skipped.items() if path in index.files and is_wanted(path)},
        )

    result = with_index(folders, root, check)
    rows = tuple((each.copy.path, each.copy.line, each.advice) for each in result.repeats)
    save_latest(folders, root, target, LatestCheck(time.time(), rows))
    return result


def check_file(folders: Folders, workspace: Path, file: Path, progress: Progress = iter) -> RepeatCheck:
    """All of `file` against the other files of its repository, or else of its folder."""
    if work_tree := find_work_tree(str(file)):
        root = Path(work_tree)
        paths = GitReader(root).files(untracked=True)[0]
    else:
        root = workspace
        paths = [each.relative_to(root).as_posix() for each in file.parent.iterdir()]
    path = file.relative_to(root).as_posix()

    def from_workspace(place: Place) -> Place:
        return place._replace(path=Path(os.path.relpath(root / place.path, workspace)).as_posix())

    def check(index: Index) -> RepeatCheck:
        index.refresh({*compared(paths), path}, progress)
        repeats = [
            each._replace(copy=from_workspace(each.copy), of=from_workspace(each.of))
            for each in find_repeats(index, list(map(Draft, index.units_in(path))), lambda _: True)
            if each.of.path != path
        ]
        return RepeatCheck(workspace, repeats, 1, {})

    return with_index(folders, root, check)


def _without_renames(
    index: Index, changed: list[str], gone: Collection[str], before: dict[str, str]
) -> tuple[list[str], list[str]]:
    """Moving a whole folder then costs no parsing."""
    left: dict[str, list[str]] = {}
    for path in gone:
        left.setdefault(before[path], []).append(path)
    edited: list[str] = []
    for path in changed:
        origins = next(filter(None, map(left.get, index.files[path].blob_ids.split())), None)
        if origins and path not in before:
            origins.pop()
        else:
            edited.append(path)
    return edited, [path for paths in left.values() for path in paths]


def _earlier_units(git: GitReader, blob_ids: dict[str, str], skipped: dict[str, str]) -> Iterator[Unit]:
    for path, raw in zip(blob_ids, git.blobs(list(blob_ids.values())), strict=True):
        try:
            yield from read_units(path, raw)
        except UnparsableError as error:
            skipped[path] = f"its earlier text cannot be read: {error}"
