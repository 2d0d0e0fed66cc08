"""Writes a page or a picture where `--out` or `--png` says."""

import io
import os
import sys
import zlib
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from ...core.errors import InputError
from ...core.features.history.destination import FileTest, output_file
from .command import Parser

_SIGNATURE = "Software"  # the PNG keyword for the program that made the picture


def add_force(parser: Parser) -> None:
    parser.add_argument("--force", action="store_true", help="replace a file that this command did not write")


def write_out(
    name: str, content: bytes, kind: str, is_earlier: FileTest, *, force: bool, private: bool = True
) -> None:
    """Write to stdout for "-", into a pipe or a terminal, or else to a file as `output_file` does."""
    path = Path(os.path.expanduser(name))
    if name == "-":
        sys.stdout.buffer.write(content)
    elif not os.path.basename(name):
        raise InputError(f"'{name}' names no file; add one, or give - for stdout")
    elif path.is_fifo() or path.is_char_device():
        path.write_bytes(content)
    else:
        with output_file(path, kind, is_earlier, force=force, private=private) as file:
            file.write(content)


def write_png(name: str, image: Image.Image, command: str, *, force: bool) -> None:
    """Write a picture that names the command which drew it, so that the same command may replace it."""

    def is_earlier(path: Path) -> bool:
        try:
            with PngImageFile(path) as earlier:
                signed = earlier.info.get(_SIGNATURE, "")
                return signed.startswith("tidelamp") and signed == _signature(earlier, command)
        except (OSError, SyntaxError, ValueError):
            return False

    png, notes = io.BytesIO(), PngInfo()
    notes.add_text(_SIGNATURE, _signature(image, command))
    image.save(png, "PNG", pnginfo=notes)
    kind = f"a picture as `tidelamp {command}` left it"
    write_out(name, png.getvalue(), kind, is_earlier, force=force, private=False)


def _signature(image: Image.Image, command: str) -> str:
    """Return the command with a checksum of the pixels, since a picture that was edited is the user's."""
    return f"tidelamp {command} {zlib.crc32(image.tobytes()):08x}"
