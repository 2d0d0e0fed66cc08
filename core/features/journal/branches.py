"""The journal as git's branches have it, which tells a switch of branch from a loss."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...errors import TidelampError
from ...git.run import ask_git
from ..workspaces.workspace import JOURNAL, Workspace
from .journal import MAX_MEGABYTES

_NEWEST_BRANCHES = 100
_SECONDS = 10


def committed_journals(workspace: Workspace) -> Iterator[tuple[Path, bool]]:
    """Each version in a temporary file, and whether it is HEAD's, which comes first. None if git fails."""
    from tempfile import TemporaryDirectory  # too heavy for a tray that loses no pulse

    ask = partial(ask_git, workspace.path, seconds=_SECONDS)
    with suppress(OSError, TidelampError), TemporaryDirectory() as folder:
        newest = ("--sort=-committerdate", f"--count={_NEWEST_BRANCHES}", "--format=%(objectname)")
        commits = ["HEAD", *ask("for-each-ref", *newest, "refs/heads").decode().split()]
        names = "".join(f"{commit}:./{'/'.join(JOURNAL)}\n" for commit in commits)
        answers = ask("cat-file", "--batch-check", text=names).decode(errors="replace").splitlines()
        path = Path(folder, JOURNAL[-1])
        for answer in dict.fromkeys(answers):
            match answer.split():
                case [blob, "blob", size] if int(size) <= MAX_MEGABYTES * 1_000_000:
                    with path.open("wb") as file:
                        ask("cat-file", "blob", blob, stdout=file)
                    yield path, answer == answers[0]
                case _:
                    pass
