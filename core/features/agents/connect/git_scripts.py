"""Putting our line into one git hook, and taking it out of whichever file holds it."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ....errors import TidelampError
from .commands import MARK, is_ours
from .file_transaction import BACKUP_SUFFIX, FileTransaction, is_writable

HOOKS = ("post-commit", "post-merge")

_MAX_SCRIPT_BYTES = 16 * 1024 * 1024
_SHELL_SCRIPT = re.compile(rb"#! *\S*/(env +(-\S+ +)*)?(ba|da|k|z)?sh(\.exe)?([ \t\r].*)?\n")
# A script that begins in shell and hands itself to another language, which could not read our line.
_RESTARTS_ITSELF = re.compile(rb"""exec\b.*\s["']?\$0["']?\s""")
_FIRST_LINE = b"#!/bin/sh\n"
_MADE_BY_US = f"# This file was {MARK}\n".encode()
# Release 0.1.0 kept a moved hook as NAME.before-tidelamp, and users' repositories hold this script.
_RUNS_RENAMED = _FIRST_LINE + f'[ ! -x "$0{BACKUP_SUFFIX}" ] || exec "$0{BACKUP_SUFFIX}" "$@"\n'.encode()
# The moved hook has its own name, lies as deep as before, and finds a link to each of its neighbours.
_RUNS_MOVED = """\
hooks=$(cd -P -- "$(dirname -- "$0")" && pwd); moved=$hooks{suffix}
for each in "$hooks"/* "$hooks"/.[!.]*; do
    link=$moved/${{each##*/}}
    [ ! -e "$each" ] || [ -e "$link" ] || [ -L "$link" ] || ln -s "../${{hooks##*/}}/${{each##*/}}" "$link"
done 2>/dev/null
[ ! -x "$moved"/{name} ] || exec "$moved"/{name} "$@"
"""
_MOVED_NAME = re.compile(rb'\|\| exec "\$moved"/([\w.-]+) ')


def read_script(hook: Path) -> bytes:
    """Nothing for a link: the file that it names is not ours to change."""
    is_plain = hook.is_file() and not hook.is_symlink()
    return hook.read_bytes() if is_plain and hook.stat().st_size <= _MAX_SCRIPT_BYTES else b""


def without_our_lines(script: bytes) -> bytes:
    lines = script.splitlines(keepends=True)
    return b"".join(line for line in lines if not is_ours(line.decode("utf-8", "replace")))


def files_with_our_line(folder: Path) -> Iterator[Path]:
    """Hook managers rename what they find, or move it into a folder."""
    for name in HOOKS:
        for file in (each for form in ("{}*", "*/{}*", "{}.d/*") for each in folder.glob(form.format(name))):
            if os.access(file, os.R_OK) and without_our_lines(script := read_script(file)) != script:
                yield file.resolve()


def is_all_ours(hook: Path) -> bool:
    script = read_script(hook)
    return _MADE_BY_US in script and without_our_lines(script) == _FIRST_LINE


def must_move(hook: Path) -> bool:
    """It is there, and cannot take a line of shell."""
    script = read_script(hook)
    in_shell = _SHELL_SCRIPT.match(script) and not _RESTARTS_ITSELF.search(script)
    # Through a hard link, the line would reach another file too.
    takes_line = in_shell and os.access(hook, os.X_OK) and is_writable(hook) and hook.stat().st_nlink == 1
    return os.path.lexists(hook) and not takes_line


def runs_renamed_hook(hook: Path) -> bool:
    return without_our_lines(read_script(hook)) == _RUNS_RENAMED and os.path.lexists(_backup(hook))


def moved_folder(hooks: Path) -> Path:
    return hooks.with_name(hooks.name + BACKUP_SUFFIX)


def add_line(hook: Path, line: bytes, changes: FileTransaction) -> None:
    script = read_script(hook) or _FIRST_LINE + _MADE_BY_US
    if must_move(hook):
        moved = moved_folder(hook.parent) / hook.name
        if os.path.lexists(moved) and not _is_link_to_neighbour(moved):
            raise TidelampError(f"an earlier hook of yours is kept as {moved}; move it away and try again")
        changes.move(hook, moved)
        script = _FIRST_LINE + _runs_moved(hook.name)
    # Straight after the first line, because the rest may end in `exit` or `exec`.
    first_line, _, rest = script.partition(b"\n")
    changes.write(hook, first_line + b"\n" + line + rest, 0o755)


def remove_line(file: Path, hooks: Path, changes: FileTransaction) -> None:
    """A hook that we moved goes to where our script is, as a manager would have put it."""
    script = without_our_lines(read_script(file))
    name = found[1].decode() if (found := _MOVED_NAME.search(script)) else None
    if name and script == _FIRST_LINE + _runs_moved(name):
        original = moved_folder(hooks) / name
    elif script == _RUNS_RENAMED:
        original = _backup(file)
    elif is_all_ours(file):
        original = None
    else:
        changes.write(file, script)
        return
    if original and os.path.lexists(original) and not _is_link_to_neighbour(original):
        changes.move(original, file)
    else:
        changes.delete(file)


def remove_spare_copies(hooks: Path, changes: FileTransaction) -> None:
    """Release 0.1.0 copied a shell hook before it added the line. A copy that differs is left."""
    for name in HOOKS:
        copy = _backup(hooks / name)
        others = (read_script(file) for file in hooks.glob(f"{name}*") if file != copy)
        if (script := read_script(copy)) and script in others:
            changes.delete(copy)


def tidy_moved_folder(hooks: Path) -> None:
    """Once it holds no hook, its links go, and what a hook wrote there goes where the hook will look."""
    moved = moved_folder(hooks)
    if not moved.is_dir() or moved.is_symlink():
        return
    kept = [entry for entry in moved.iterdir() if not _is_link_to_neighbour(entry)]
    if any(os.path.lexists(hooks / entry.name) and entry.name.startswith(HOOKS) for entry in kept):
        return
    for entry in list(moved.iterdir()):
        if entry not in kept:
            entry.unlink()
        elif not os.path.lexists(hooks / entry.name):
            entry.rename(hooks / entry.name)
    if not any(moved.iterdir()):
        moved.rmdir()


def _runs_moved(name: str) -> bytes:
    return _RUNS_MOVED.format(suffix=BACKUP_SUFFIX, name=shlex.quote(name)).encode()


def _is_link_to_neighbour(entry: Path) -> bool:
    hooks_name = entry.parent.name.removesuffix(BACKUP_SUFFIX)
    is_in_moved_folder = hooks_name != entry.parent.name
    return (
        is_in_moved_folder and entry.is_symlink() and entry.readlink() == Path("..", hooks_name, entry.name)
    )


def _backup(hook: Path) -> Path:
    return hook.with_name(hook.name.partition(".")[0] + BACKUP_SUFFIX)
