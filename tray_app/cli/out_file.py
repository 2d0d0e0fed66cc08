"""Writing the one file that a user named on the command line."""

import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import InputError, describe
from ...core.features.history.destination import check_destination
from ...core.files import replacing

if TYPE_CHECKING:
    from PIL import Image


def write_out(name: str, content: bytes, *, mode: int) -> None:
    """Write to the file `name`, or to stdout for "-"."""
    if name == "-":
        sys.stdout.buffer.write(content)
        return
    path = Path(name).expanduser()
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(content)
        else:
            check_destination(path)
            with replacing(Path(os.path.realpath(path)), mode=mode, keep_hard_links=False) as file:
                file.write(content)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write {describe(error)}; name a file in a folder of yours") from None


def write_png(name: str, image: "Image.Image") -> None:
    png = io.BytesIO()
    image.save(png, "PNG")
    write_out(name, png.getvalue(), mode=0o666)
