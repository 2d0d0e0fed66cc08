"""Running git so that nothing which a repository's configuration names is run with it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import TidelampError
from ..formats.text import one_line
from ..system.children import Finished, run_child

_HARMLESS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=", "-c", "log.showSignature=false")
# A partial clone would fetch what it lacks, through a transport that its configuration names.
_OFFLINE = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# Inside a git hook, these point at that hook's repository.
_INHERITED = dict.fromkeys(
    ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")
)


def run_git(
    folder: Path | str,
    *arguments: str,
    seconds: float = 20,
    text: str = "",
    config: Mapping[str, str] | None = None,
    **options: Any,
) -> Finished:
    """For commands that only read. One that compares files also runs filters, unless `config` stops them."""
    # Not with `-c`, which cannot spell a key that holds "=".
    variables: dict[str, str | None] = {"GIT_CONFIG_COUNT": str(len(config))} if config else {}
    for number, (key, value) in enumerate((config or {}).items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    command = ["git", *_HARMLESS, "-C", str(folder), *arguments]
    variables |= _OFFLINE | _INHERITED
    try:
        return run_child(command, seconds=seconds, text=text, env=variables, **options)
    except TidelampError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            raise TidelampError("git is not installed; install it and try again") from None
        raise


def ask_git(folder: Path | str, *arguments: str, may_be_empty: bool = False, **options: Any) -> bytes:
    """Its answer, or `TidelampError`."""
    done = run_git(folder, *arguments, **options)
    if done.code not in (0, may_be_empty):
        raise TidelampError(f"git cannot read {folder}: {one_line(done.complaint, 120)}")
    return done.raw_output


def read_config(folder: Path | str, keys: str, seconds: float) -> list[tuple[str, str]]:
    """From every level, the values whose keys match. Git is asked, since one file can include others."""
    listed = ask_git(folder, "config", "-z", "--get-regexp", keys, may_be_empty=True, seconds=seconds)
    entries = (entry.partition("\n") for entry in os.fsdecode(listed).split("\0"))
    return [(key, value) for key, _, value in entries]
