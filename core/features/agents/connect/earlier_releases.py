"""Clearing away what releases 0.1.0 and 0.2.0 left: copies, moved git hooks and entries in `info/exclude`."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from ....errors import TidelampError
from ....git.run import ask_git
from ....system.files import write_atomically
from .commands import MARK
from .user_files import nearest_existing

_SUFFIX = ".before-tidelamp"
# Without our line, these are the scripts that stood in for a hook of the user's and ran it.
_RUNS_RENAMED = f'#!/bin/sh\n[ ! -x "$0{_SUFFIX}" ] || exec "$0{_SUFFIX}" "$@"\n'.encode()
_RUNS_MOVED = """\
#!/bin/sh
hooks=$(cd -P -- "$(dirname -- "$0")" && pwd); moved=$hooks.before-tidelamp
for each in "$hooks"/* "$hooks"/.[!.]*; do
    link=$moved/${each##*/}
    [ ! -e "$each" ] || [ -e "$link" ] || [ -L "$link" ] || ln -s "../${hooks##*/}/${each##*/}" "$link"
done 2>/dev/null
[ ! -x "$moved"/NAME ] || exec "$moved"/NAME "$@"
"""


def copy_of(path: Path) -> Path:
    """Return where a file was copied to, or where the hooks of a folder were moved to."""
    return path.with_name(path.name + _SUFFIX)


def restore_hook(file: Path, script: bytes, folder: Path) -> bool:
    """Put the user's hook back if `file` only stands in for it. `script` is the file without our line."""
    name = file.name.partition(".")[0]  # a hook manager may have added an ending
    moved = [copy_of(folder) / each for each in (name, f"{name}.legacy")]
    stand_ins = {_RUNS_MOVED.replace("NAME", each.name).encode(): each for each in moved}
    copy = stand_ins[_RUNS_RENAMED] = copy_of(file.with_name(name))
    if (original := stand_ins.get(script)) is None:
        if os.path.isfile(copy) and copy.read_bytes() == script:  # one that differs may be the only one
            copy.unlink()
        return False
    if os.path.lexists(original) and not _links_to_neighbour(original, folder):
        original.replace(file)
    else:
        file.unlink()
    return True


def remove_moved_folder(folder: Path) -> None:
    """Delete the links in it, and move back what a hook wrote there, unless it still holds a hook."""
    moved = copy_of(folder)
    if not os.path.isdir(moved) or moved.is_symlink():
        return
    links = [entry for entry in moved.iterdir() if _links_to_neighbour(entry, folder)]
    others = [entry for entry in moved.iterdir() if entry not in links]
    if any(os.path.lexists(folder / entry.name) for entry in others):
        return
    for entry in links:
        entry.unlink()
    for entry in others:
        entry.rename(folder / entry.name)
    moved.rmdir()


def stop_ignoring(*paths: Path) -> None:
    """Take out our entries for `paths`, which would have git ignore a later file of the user's."""
    with suppress(TidelampError):  # they are in no repository
        folder = nearest_existing(paths[0].parent)
        file = folder / os.fsdecode(
            ask_git(folder, "rev-parse", "--git-path", "info/exclude").rstrip(b"\r\n")
        )
        labels = (re.escape(f"# {json.dumps(str(path))}, {MARK}\n".encode()) for path in paths)
        present = file.read_bytes() if os.access(file, os.R_OK) else b""
        if (kept := re.sub(b"(%b).*\n" % b"|".join(labels), b"", present)) != present:
            write_atomically(file, kept)


def _links_to_neighbour(entry: Path, folder: Path) -> bool:
    return entry.is_symlink() and entry.readlink() == Path("..", folder.name, entry.name)
