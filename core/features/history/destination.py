"""Writes a file that the user named: whole or not at all, and never over something else."""

import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...agents.adapter import LOCAL_FOLDER
from ...errors import InputError, describe
from ...system.files import PRIVATE, change_stamp, replacing
from ...system.folders import Folders
from ...system.own_files import is_own_name
from ..reminders.schedules import is_reminder
from ..workspaces.workspace import JOURNAL, LAST_SAMPLE

FileTest = Callable[[Path], bool]


@contextmanager
def output_file(
    path: Path, kind: str, is_earlier: FileTest, *, force: bool, private: bool = True
) -> Generator[BinaryIO]:
    """Yield a draft that becomes `path` when the block ends well. A symbolic link is followed.

    Without `force`, a file with content is replaced only if `is_earlier` knows it as an earlier result of
    this `kind`, such as "a history page". A `private` file is for its owner alone, whatever it replaces.
    """
    real = Path(os.path.realpath(path))
    try:
        check_destination(path)
        stamp = change_stamp(real)
        if (os.path.exists(path) or os.path.lexists(real)) and not real.is_file():
            raise InputError(f"{path} is not an ordinary file; name one, or - for stdout")
        if stamp and real.stat().st_size and not force and not is_earlier(real):
            raise InputError(f"{path} exists and is not {kind}; name another file, or add --force")
        mode = PRIVATE if private else 0o666
        with replacing(real, mode=mode, keep_hard_links=False, as_new=private) as draft:
            yield draft
            if not force and change_stamp(real) != stamp:
                raise InputError(f"another program wrote {path} meanwhile, so it is left; run this again")
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write {describe(error)}; name a file in a folder of yours") from None


def check_destination(path: Path) -> None:
    """Raise `InputError` if `path` is a journal or one of Tidelamp's own files.

    A hard link to a journal needs no check, because a new file takes the link's place.
    """
    folders, real = Folders.for_user(), Path(os.path.realpath(path))
    endings = {tuple(part.lower() for part in each.parts[-2:]) for each in (path.absolute(), real)}
    if JOURNAL in endings:
        raise InputError(f"{path} is a journal, which is never replaced; name another file")
    if real == Path(os.path.realpath(folders.data), "history.html"):
        return  # it is made anew each time
    # The hooks' script, and the reminders in a folder that the user chose, lie outside Tidelamp's folders.
    is_hooks = real.is_relative_to(os.path.realpath(Path.home() / LOCAL_FOLDER))
    if LAST_SAMPLE in endings or is_own_name(folders, path) or is_hooks or is_reminder(real):
        raise InputError(f"{path} is one of Tidelamp's own files, which is never replaced; name another file")
