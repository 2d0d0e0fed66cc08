"""Connecting a git repository, so that a commit is seen at once and while the tray is off."""

import os
import re
import subprocess
from pathlib import Path

from ...core.agents.git_files import find_work_tree
from ...core.coherence.workspaces import Workspaces
from ...core.errors import InputError, TidelampError
from ...core.files import write_atomically
from ...core.folders import Folders
from ...core.text import one_line
from .commands import Commands, is_ours
from .settings_file import BACKUP_SUFFIX

_HOOKS = ("post-commit", "post-merge")
_SHELL_SCRIPT = re.compile(rb"#!.*[/ ](ba|da|k|z)?sh\b.*\n")
# Our own script, less our line. It runs a hook that could not take a line of shell and was moved aside.
_OWN_SCRIPT = f'#!/bin/sh\n[ ! -x "$0{BACKUP_SUFFIX}" ] || exec "$0{BACKUP_SUFFIX}" "$@"\n'.encode()


class GitLink:
    def __init__(self, folders: Folders, work_tree: str) -> None:
        self._work_tree = work_tree
        self._folder = _hooks_folder(work_tree)
        self._hooks = [self._folder / name for name in _HOOKS]
        self._line = os.fsencode(Commands.for_user(folders).hook("git")) + b"\n"

    def connect(self) -> str:
        if self.is_current():
            return f"{self._work_tree} is already connected."
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(
                f"git's hooks are turned off here (core.hooksPath is {self._folder}); unset that"
            )
        self._folder.mkdir(parents=True, exist_ok=True)
        for hook in self._hooks:
            self._install(hook)
        return f"Connected {self._work_tree}: {' and '.join(_HOOKS)} in {self._folder} now tell the lamp."

    def disconnect(self) -> str:
        if not self.is_connected():
            return f"{self._work_tree} is not connected; nothing was changed."
        for hook in self._hooks:
            _uninstall(hook)
        return f"Disconnected {self._work_tree}: Tidelamp is no longer in {self._folder}."

    def is_connected(self) -> bool:
        return any(_without_our_line(script) != script for script in map(_script, self._hooks))

    def is_current(self) -> bool:
        return all(self._line in _script(hook) for hook in self._hooks)

    def obstacle(self) -> str | None:
        stopped = [hook for hook in self._hooks if hook.exists() and not os.access(hook, os.X_OK)]
        return f"{stopped[0]} is not executable" if stopped else None

    def _install(self, hook: Path) -> None:
        present = _script(hook)
        script = _without_our_line(present)
        if script == present:
            if _SHELL_SCRIPT.match(script) and os.access(hook, os.X_OK):
                write_atomically(_backup(hook), script)
            else:
                _move_aside(hook)
                script = _OWN_SCRIPT
        # Straight after the first line, because the rest may end in `exit` or `exec`.
        first_line, _, rest = script.partition(b"\n")
        write_atomically(hook, first_line + b"\n" + self._line + rest, mode=0o755)


def repository_for(folders: Folders) -> str | None:
    """The one that holds the current folder, else the active workspace."""
    return find_work_tree(os.getcwd()) or find_work_tree(str(Workspaces(folders).active().path))


def _move_aside(hook: Path) -> None:
    if os.path.lexists(hook):
        hook.replace(_backup(hook))
    else:
        _backup(hook).unlink(missing_ok=True)  # an old copy must not come back as the hook


def _uninstall(hook: Path) -> None:
    present, backup = _script(hook), _backup(hook)
    script = _without_our_line(present)
    if script == present:
        return
    if script != _OWN_SCRIPT:
        write_atomically(hook, script)
        if _script(backup) == script:
            backup.unlink()
    elif os.path.lexists(backup):
        backup.replace(hook)
    else:
        hook.unlink()


def _backup(hook: Path) -> Path:
    return hook.with_name(hook.name + BACKUP_SUFFIX)


def _script(hook: Path) -> bytes:
    """Nothing for a link: the file that it names is not ours to change."""
    return hook.read_bytes() if hook.is_file() and not hook.is_symlink() else b""


def _without_our_line(script: bytes) -> bytes:
    lines = script.splitlines(keepends=True)
    return b"".join(line for line in lines if not is_ours(line.decode("utf-8", "replace")))


def _hooks_folder(work_tree: str) -> Path:
    """Git knows best, because of work trees and core.hooksPath. `rev-parse` starts no other program."""
    try:
        done = subprocess.run(
            ["git", "-C", work_tree, "rev-parse", "--git-path", "hooks"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=20,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the tray asks too, and has no console
        )
    except (FileNotFoundError, subprocess.TimeoutExpired):
        raise TidelampError("git is not installed or does not answer; install it and try again") from None
    if done.returncode:
        raise InputError(f"git cannot use {work_tree}: {one_line(os.fsdecode(done.stderr), 200)}")
    return Path(work_tree, os.fsdecode(done.stdout.rstrip(b"\r\n")))
