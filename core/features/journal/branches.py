"""The journal as git's branches have it, which tells a switch of branch from a loss.

Only `for-each-ref` and `cat-file` are run. With every transport forbidden, they start no program that a
repository's configuration names.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ..workspaces.workspace import JOURNAL, Workspace
from .journal import MAX_MEGABYTES

_NEWEST_BRANCHES = 100
_SECONDS = 10
_NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def committed_journals(workspace: Workspace) -> Iterator[tuple[Path, bool]]:
    """Each version in a temporary file, and whether it is HEAD's, which comes first. None if git fails."""
    try:
        newest = ("--sort=-committerdate", f"--count={_NEWEST_BRANCHES}", "--format=%(objectname)")
        commits = [b"HEAD", *_git(workspace, "for-each-ref", *newest, "refs/heads").split()]
        names = b"".join(b"%s:./%s\n" % (commit, "/".join(JOURNAL).encode()) for commit in commits)
        answers = _git(workspace, "cat-file", "--batch-check", given=names).splitlines()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, JOURNAL[-1])
            for answer in dict.fromkeys(answers):
                match answer.split():
                    case [blob, b"blob", size] if int(size) <= MAX_MEGABYTES * 1_000_000:
                        with path.open("wb") as file:
                            _git(workspace, "cat-file", "blob", blob.decode(), into=file)
                        yield path, answer == answers[0]
                    case _:
                        pass
    except (OSError, subprocess.SubprocessError):
        return


def _git(workspace: Workspace, *arguments: str, given: bytes = b"", into: BinaryIO | None = None) -> bytes:
    program = shutil.which("git")
    if not program or not os.path.isabs(program):  # Windows also looks in the current folder
        raise FileNotFoundError("git")
    # Inside a git hook, the inherited variables point at that hook's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(
        [program, "-C", workspace.path, "-c", "core.fsmonitor=", *arguments],
        input=given,
        stdout=into or subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"},
        timeout=_SECONDS,
        check=True,
        creationflags=_NO_WINDOW,
    ).stdout
