"""A file that someone brought, of any size, as a stream of text."""

import io
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from ..errors import InputError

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
            for block in _blocks(file):
                copy.write(block)
                _check_size(path, copy.tell(), max_bytes)
            copy.seek(0)
            yield copy


def as_text(file: BinaryIO) -> TextIO:
    # The library wants all of its input in memory, so it gets the start and the first block beyond ASCII.
    sample = file.read(_BLOCK_BYTES)
    sample += next((block for block in _blocks(file) if not block.isascii()), b"")
    sample += file.readline(_BLOCK_BYTES * 64)  # so that no character is cut in two
    sample += file.read(-len(sample) % 4)
    # It weighs only the start, and no language: else code or a table in valid UTF-8 can lose to cp1252.
    best = from_bytes(
        sample,
        steps=1,
        chunk_size=64,
        threshold=1.0,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
        language_threshold=1.0,
    ).best()
    file.seek(0)
    return io.TextIOWrapper(file, best.encoding if best else "utf-8", "replace")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK_BYTES), b"")


def _check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes // 1_000_000} MB; split it into parts")
