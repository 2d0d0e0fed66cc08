"""The steps of a move. One that is cut short anywhere is finished by the next command."""

import os
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ....system.folders import Folders, being_moved, is_apart, make_private_folder
from ....system.locks import FileLock
from .files import FileMerge
from .store import merge_store

_PATIENCE_SECONDS = 60


def move_into(own: Folders, earlier: Sequence[Path], parts: Sequence[object]) -> list[str]:
    """What to tell the user. While a tray runs in an earlier folder, all of them stay as they are."""
    told: list[str] = []
    with FileLock(own.data / "moving.lock", _PATIENCE_SECONDS), ExitStack() as held:
        for folder in earlier:
            if is_apart(folder, own.data) and (folder / "tray.lock").exists():
                tray = FileLock(folder / "tray.lock")
                if not tray.try_acquire():
                    return []
                held.callback(tray.release)
        for folder in earlier:
            if os.path.lexists(being_moved(folder)):
                told.append(_finish(folder, own, parts))
            if is_apart(folder, own.data):
                folder.rename(being_moved(folder))
                told.append(_finish(folder, own, parts))
    return told


def _finish(folder: Path, own: Folders, parts: Sequence[object]) -> str:
    source = being_moved(folder)
    if not os.path.lexists(folder):
        folder.symlink_to(own.data)  # hooks name the old path, and an older Tidelamp looks there
    for name in os.listdir(source):
        if (own.data / name).is_symlink() and not (own.data / name).exists():
            (own.data / name).unlink()  # it led into the earlier folder, and now leads to itself
    merge_store(Folders(source, source, own.logs), own, earlier_path=folder)
    files = FileMerge(source, own, parts, earlier_path=folder)
    files.merge()
    if source.is_symlink():  # to dotfiles or another disk, which are the user's to tidy
        kept = source.resolve()
        source.unlink()
    else:
        kept = Path(shutil.move(source, make_private_folder(own.data / "earlier") / str(time.time_ns())))
    told = f"{folder} is now part of {own.data}, which the login tray uses too; its files also stay in {kept}"
    if files.differing:
        told += f". Both had their own {', '.join(files.differing)}; those in Library count"
    return told
