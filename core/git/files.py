"""Reading git's own files. This is for what is asked too often to run git for.

The hook imports this, so it keeps to `os`; see `spool_files`.
"""

import os

from ..system.stalls import StalledError, mount_responds

_REFLOG_TAIL_BYTES = 64 * 1024
_COMMIT_ID_DIGITS = 16
_COMMITTING_ACTIONS = (b"commit", b"cherry-pick", b"revert", b"am")


def find_work_tree(folder: str) -> str | None:
    """The repository that holds `folder`. One for dot-files in the home folder holds only that."""
    if not mount_responds(folder):
        raise StalledError(folder)
    home = os.path.expanduser("~")
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent in (folder, home):
            return None
        folder = parent
    return folder


def find_git_folder(folder: str) -> str | None:
    work_tree = find_work_tree(folder)
    return None if work_tree is None else git_folder_of(work_tree)


def git_folder_of(work_tree: str) -> str | None:
    named = named_git_folder(work_tree)
    return named if mount_responds(named) and os.path.isdir(named) else None


def named_git_folder(work_tree: str) -> str:
    """Return `.git`, or in a linked work tree or a submodule the folder that this file names."""
    dot_git = os.path.join(work_tree, ".git")
    label, _, target = read_tail(dot_git, 4096).partition(b":")
    return os.path.join(work_tree, os.fsdecode(target.strip())) if label == b"gitdir" else dot_git


def common_folder(git_folder: str) -> str:
    """Where what all work trees share is kept: for the main one, `git_folder` itself."""
    named = read_tail(os.path.join(git_folder, "commondir"), 4096).strip()
    return os.path.join(git_folder, os.fsdecode(named)) if named else git_folder


def main_path(work_tree: str, git_folder: str | None) -> str:
    """The repository's own folder, which for a linked work tree is another."""
    if not git_folder or (common := common_folder(git_folder)) == git_folder:
        return work_tree
    shared = os.path.normpath(common)
    for line in read_part(os.path.join(shared, "config"), 0, 4096).splitlines():
        key, _, value = line.partition(b"=")
        if key.strip() == b"worktree":  # a submodule's git folder lies apart from its files, and names them
            return os.path.normpath(os.path.join(shared, os.fsdecode(value.strip().strip(b'"'))))
    parent, name = os.path.split(shared)
    return parent if name.startswith(".") else shared  # .git or .bare; else a bare repository


def is_bare(folder: str) -> bool:
    """Tell whether `folder` is a repository with no files of its own. A hidden one is its parent's."""
    parts = (os.path.join(folder, name) for name in ("HEAD", "objects", "refs"))
    return not os.path.basename(folder).startswith(".") and all(map(os.path.exists, parts))


def reflog_path(git_folder: str) -> str:
    return os.path.join(git_folder, "logs", "HEAD")


def read_reflog(git_folder: str) -> list[tuple[float, str | None]]:
    """HEAD's latest moves, oldest first: when, and the commit's id if the move made one."""
    moves: list[tuple[float, str | None]] = []
    for line in read_tail(reflog_path(git_folder), _REFLOG_TAIL_BYTES).split(b"\n")[:-1]:
        header, _, message = line.partition(b"\t")
        parts = header.split(b" ")  # old id, new id, name, address, time, zone
        if len(parts) >= 5 and len(parts[0]) == len(parts[1]) >= 40 and parts[-2].isdigit():
            commit_id = parts[1][:_COMMIT_ID_DIGITS].decode("ascii", "replace")
            moves.append((float(parts[-2]), commit_id if _makes_commit(message) else None))
    return moves


def read_tail(path: str, limit: int) -> bytes:
    return read_part(path, -limit, limit)


def read_part(path: str, start: int, limit: int) -> bytes:
    """Of an ordinary file; nothing from a pipe or a device. A negative `start` counts from the end."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(start if start >= 0 else max(0, file.seek(0, os.SEEK_END) + start))
            return file.read(limit)
    except OSError:
        return b""


def read_number(raw: bytes, start: int) -> tuple[int, int]:
    """Git's integer of variable length, and the place after it."""
    value = -1
    for place in range(start, start + 10):
        value = (value + 1) << 7 | raw[place] & 0x7F
        if raw[place] < 0x80:
            return value, place + 1
    raise IndexError("no number is this long")


def _makes_commit(message: bytes) -> bool:
    """A checkout, a reset, a rebase or a fast-forward is no new work."""
    action, _, detail = message.partition(b": ")
    verb = action.partition(b" ")[0]
    return verb in _COMMITTING_ACTIONS or (verb in (b"merge", b"pull") and detail.startswith(b"Merge made"))
