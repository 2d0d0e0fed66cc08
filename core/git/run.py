"""Running git so that nothing which a repository's configuration names is run with it."""

from pathlib import Path

from ..errors import TidelampError
from ..programs.children import Finished, run_child

_HARMLESS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=", "-c", "log.showSignature=false")
# A partial clone would fetch what it lacks, through a transport that its configuration names.
_OFFLINE = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# Inside a git hook, these point at that hook's repository.
_INHERITED = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"))


def run_git(folder: Path | str, *arguments: str, seconds: float = 20, text: str = "") -> Finished:
    """For commands that only read. One that compares files also runs filters, unless they are turned off."""
    try:
        command = ["git", *_HARMLESS, "-C", str(folder), *arguments]
        return run_child(command, seconds=seconds, text=text, env={**_OFFLINE, **_INHERITED})
    except TidelampError:
        raise TidelampError("git is not installed or does not answer; install it and try again") from None
