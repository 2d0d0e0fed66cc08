"""A file that someone brought, of any size, as a stream of text."""

import io
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

from .errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", "cp1252"]
_BLOCK_BYTES = 1 << 16


@contextmanager
def open_within(path: Path, max_bytes: int) -> Generator[BinaryIO]:
    """`path`, seekable, or a refusal if it is too large. What comes through a pipe waits on disk."""
    with path.open("rb") as file:
        if file.seekable() and path.is_file():
            _check_size(path, path.stat().st_size, max_bytes)
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            while block := file.read(_BLOCK_BYTES):
                copy.write(block)
                _check_size(path, copy.tell(), max_bytes)
            copy.seek(0)
            yield copy


def as_text(file: BinaryIO) -> TextIO:
    from charset_normalizer import from_bytes

    best = from_bytes(
        _sample(file), cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    file.seek(0)
    return io.TextIOWrapper(file, best.encoding if best else "utf-8", "replace")


def _sample(file: BinaryIO) -> bytes:
    """The first block that is more than ASCII, since the library wants all of its input in memory."""
    sample = b""
    while sample.isascii() and b"\0" not in sample and (block := file.read(_BLOCK_BYTES)):
        sample = block
    rest = bytearray()
    for unit in islice(iter(lambda: file.read(4), b""), 1_000_000):  # so that no character is cut in two
        rest += unit
        if unit.isascii():
            break
    return sample + rest


def _check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes // 1_000_000} MB; split it into parts")
