"""Reads and writes other programs' files, which are the user's and often links into their dot-files."""

import os
import stat
from pathlib import Path

from ....errors import InputError, TidelampError
from ....system.data_folder import make_private_folder
from ....system.files import PRIVATE, write_atomically

_MAX_BYTES = 16 * 1024 * 1024


class LeftAloneError(TidelampError):
    """The file is not ours to change, so the user is given the text to put in it."""

    def __init__(self, message: str, to_paste: str) -> None:
        super().__init__(message)
        self.to_paste = to_paste


def refusal(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is left as it is, because {cause}; correct it and try again")


def read_file(path: Path) -> bytes | None:
    """Return the content, or None if there is no file. Anything that cannot be read raises `InputError`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise refusal(path, "it is not a file")
        if status.st_size > _MAX_BYTES:
            raise refusal(path, f"it is larger than {_MAX_BYTES >> 20} MB")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise refusal(path, f"it cannot be read ({error.strerror})") from None


def write_file(path: Path, content: bytes, mode: int = PRIVATE) -> None:
    """Write through a link, so that it stays a link."""
    make_private_folder(path.parent)
    write_atomically(real(path), content, mode=mode)


def real(path: Path) -> Path:
    """Follow links. Unlike `Path.resolve`, this does not raise for a loop."""
    return Path(os.path.realpath(path))


def nearest_existing(path: Path) -> Path:
    return next((each for each in (path, *path.parents) if os.path.exists(each)), path)


def is_read_only(path: Path) -> bool:
    """Tell whether the file cannot be replaced or made. Even for root, its mode shows the owner's wish."""
    existing = map(nearest_existing, (real(path), real(path).parent))
    return not all(os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR for each in existing)
