"""Notices commits and merge conflicts in a workspace."""

import os
from pathlib import Path

from ..activity.kinds import Activity, Commit, Kind, Outcome, Work
from ..formats.times import MINUTE
from ..system.files import ChangeStamp, change_stamp
from ..system.stalls import mount_responds, real_path
from .files import find_work_tree, git_folder_of, main_path, read_reflog, read_tail, reflog_path
from .index import has_unmerged_entries
from .refs import read_root_refs, table_list_path

LOOK_BACK_SECONDS = 30 * MINUTE  # on the first look
MAX_INDEX_BYTES = 32 * 1024 * 1024

# The index can be large, so it is read only while one of these shows an operation under way.
_OPERATION_MARKERS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "AUTO_MERGE")


class GitWatch:
    """An activity's `session` identifies its commit or conflict, so that `drain` counts each once."""

    def __init__(self) -> None:
        self._repositories: dict[str, _Repository] = {}

    def poll(self, path: Path | str, project: str, now: float) -> list[Activity]:
        """What is new in the repository that holds `path`. With nothing new it reads none of it."""
        folder = str(path)
        if folder not in self._repositories:
            work_tree = find_work_tree(folder)
            git_folder = work_tree and git_folder_of(work_tree)
            if not (work_tree and git_folder):
                return []
            self._repositories[folder] = _Repository(git_folder, work_tree)
        repository = self._repositories[folder]
        if not mount_responds(repository.git_folder):  # a linked work tree's may be on another mount
            return []
        folder_stamp = change_stamp(repository.git_folder)
        if folder_stamp is None:
            del self._repositories[folder]
            return []
        found: list[Activity] = []
        for time, commit_id in repository.new_commits(now):
            commit = Commit(time, Kind.COMMIT, "commit", project, session=commit_id, work=Work.GENERATIVE)
            commit.repository, commit.folder = repository.path, repository.work_tree
            found.append(commit)
        if conflict := repository.new_conflict(folder_stamp):
            found.append(
                Activity(now, Kind.CONFLICT, "conflict", project, session=conflict, outcome=Outcome.FAILED)
            )
        return found


class _Repository:
    def __init__(self, git_folder: str, work_tree: str) -> None:
        self.path = real_path(main_path(work_tree, git_folder))
        self.work_tree = work_tree
        self.git_folder = git_folder
        self._folder_stamp: ChangeStamp = None
        self._tables_stamp: ChangeStamp = None
        self._reflog_stamp: ChangeStamp = None
        self._known_commits: set[str] | None = None
        self._operation: str | None = None

    def new_commits(self, now: float) -> list[tuple[float, str]]:
        stamp, known = change_stamp(reflog_path(self.git_folder)), self._known_commits
        if stamp == self._reflog_stamp and known is not None:
            return []
        commits = [(time, commit_id) for time, commit_id in read_reflog(self.git_folder) if commit_id]
        self._reflog_stamp, self._known_commits = stamp, {commit_id for _, commit_id in commits}
        if known is None:
            return [commit for commit in commits if abs(now - commit[0]) <= LOOK_BACK_SECONDS]
        return [(min(time, now), commit_id) for time, commit_id in commits if commit_id not in known]

    def new_conflict(self, folder_stamp: ChangeStamp) -> str | None:
        """An id for the conflict, if one has appeared."""
        stamps = (folder_stamp, change_stamp(table_list_path(self.git_folder)))
        if stamps == (self._folder_stamp, self._tables_stamp):
            return None
        self._folder_stamp, self._tables_stamp = stamps
        operation = self._newest_operation()
        if operation in (None, self._operation):
            return None
        index = os.path.join(self.git_folder, "index")
        if os.path.exists(f"{index}.lock"):  # git is still writing it
            return None
        self._operation = operation
        return operation if has_unmerged_entries(read_tail(index, MAX_INDEX_BYTES)) else None

    def _newest_operation(self) -> str | None:
        """Named after the newest marker, because git leaves older ones behind."""
        files = (change_stamp(os.path.join(self.git_folder, name)) for name in _OPERATION_MARKERS)
        marks: list[object] = [*max(filter(None, files), default=())[:1]]
        refs = read_root_refs(self.git_folder) if self._tables_stamp else {}  # all but MERGE_HEAD
        if updates := [ref for name, ref in refs.items() if os.fsdecode(name) in _OPERATION_MARKERS]:
            update, object_id = max(updates)
            marks += [update, object_id[:8].hex()]
        return "-".join(map(str, ["conflict", *marks])) if marks else None
