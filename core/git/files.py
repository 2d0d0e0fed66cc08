"""Reads git's small text files, for the questions that are asked too often to run git for.

The hook imports this module, so it must load quickly.
"""

import os
from contextlib import suppress

from ..errors import TidelampError
from ..system.stalls import StalledError, mount_responds

_REFLOG_TAIL_BYTES = 64 * 1024
_COMMIT_ID_DIGITS = 16
_COMMITTING_ACTIONS = (b"commit", b"cherry-pick", b"revert", b"am")
_REFTABLE_HEAD = b"ref: refs/heads/.invalid"  # what `HEAD` holds where git keeps its refs in binary tables


def find_work_tree(folder: str) -> str | None:
    """Return the top of the work tree around `folder`. The home folder counts only if it is `folder`."""
    if not mount_responds(folder):
        raise StalledError(folder)
    home = os.path.expanduser("~")
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent in (folder, home):
            return None
        folder = parent
    return folder


def git_folder_of(work_tree: str) -> str | None:
    """Return the work tree's git folder, or `None` if that is missing or on a stalled mount."""
    named = named_git_folder(work_tree)
    return named if mount_responds(named) and os.path.isdir(named) else None


def named_git_folder(work_tree: str) -> str:
    """Return `.git`, or in a linked work tree or a submodule the folder that this file names."""
    dot_git = os.path.join(work_tree, ".git")
    label, _, target = read_tail(dot_git, 4096).partition(b":")
    return os.path.join(work_tree, os.fsdecode(target.strip())) if label == b"gitdir" else dot_git


def common_folder(git_folder: str) -> str:
    """Return the git folder that all work trees share. For the main work tree that is `git_folder`."""
    named = read_tail(os.path.join(git_folder, "commondir"), 4096).strip()
    return os.path.join(git_folder, os.fsdecode(named)) if named else git_folder


def main_path(work_tree: str, git_folder: str | None) -> str:
    """Return the repository's main folder, which is `work_tree` unless that is a linked one."""
    if not git_folder or (common := common_folder(git_folder)) == git_folder:
        return work_tree
    shared = os.path.normpath(common)
    for line in read_tail(os.path.join(shared, "config"), 1 << 20).splitlines():
        key, _, value = line.partition(b"=")
        if key.strip() == b"worktree":  # a submodule's git folder lies apart from its files, and names them
            return os.path.normpath(os.path.join(shared, os.fsdecode(value.strip().strip(b'"'))))
    parent, name = os.path.split(shared)
    return parent if name.startswith(".") else shared  # .git or .bare, or else a bare repository


def is_bare(folder: str) -> bool:
    """Tell whether `folder` is a bare repository. A hidden one is taken as its parent's git folder."""
    parts = (os.path.join(folder, name) for name in ("HEAD", "objects", "refs"))
    return not os.path.basename(folder).startswith(".") and all(map(os.path.exists, parts))


def read_branch(git_folder: str) -> str:
    """Return the current branch, or an empty string if HEAD is detached."""
    head = read_tail(os.path.join(git_folder, "HEAD"), 4096).strip()
    if head == _REFTABLE_HEAD:
        from .run import run_git  # it loads `subprocess`, which the hook needs for nothing else

        head = b"ref: "
        with suppress(TidelampError):
            head += run_git(git_folder, "--git-dir=.", "symbolic-ref", "HEAD", seconds=1).raw_output.strip()
    label, _, name = head.partition(b"refs/heads/")
    return name.decode(errors="replace") if label == b"ref: " else ""


def reflog_path(git_folder: str) -> str:
    return os.path.join(git_folder, "logs", "HEAD")


def read_reflog(git_folder: str) -> list[tuple[float, str | None]]:
    """Return the times of HEAD's latest moves, oldest first, each with the id of the commit that it made."""
    moves: list[tuple[float, str | None]] = []
    for line in read_tail(reflog_path(git_folder), _REFLOG_TAIL_BYTES).split(b"\n")[:-1]:
        header, _, message = line.partition(b"\t")
        parts = header.split(b" ")  # old id, new id, name, address, time, zone
        if len(parts) >= 5 and len(parts[0]) == len(parts[1]) >= 40 and parts[-2].isdigit():
            commit_id = parts[1][:_COMMIT_ID_DIGITS].decode("ascii", "replace")
            moves.append((float(parts[-2]), commit_id if _makes_commit(message) else None))
    return moves


def read_tail(path: str, limit: int) -> bytes:
    """Return the last `limit` bytes of an ordinary file. A pipe, a device or an error gives none."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - limit))
            return file.read(limit)
    return b""


def _makes_commit(message: bytes) -> bool:
    """Tell whether a reflog message shows new work. A checkout, reset, rebase or fast-forward does not."""
    action, _, detail = message.partition(b": ")
    verb = action.partition(b" ")[0]
    return verb in _COMMITTING_ACTIONS or (verb in (b"merge", b"pull") and detail.startswith(b"Merge made"))
