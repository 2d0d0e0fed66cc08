"""The tray's small log, and the one before it."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...core.system.files import PRIVATE
from ...core.system.folders import Folders, make_private_folder

MAX_BYTES = 200_000


class LogFile(logging.Handler):
    """`RotatingFileHandler` makes files that others can read, and its module costs half a megabyte."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        line = f"{self.format(record)}\n".encode(errors="replace")
        with suppress(OSError):
            if self._path.is_file() and self._path.stat().st_size + len(line) > MAX_BYTES:
                self._path.replace(f"{self._path}.1")
        # A full disk is reported in the menu; the log has nothing to add.
        with suppress(OSError), open(self._path, "ab", opener=partial(os.open, mode=PRIVATE)) as file:
            file.write(line)


def start_log(folders: Folders) -> None:
    with suppress(OSError):
        make_private_folder(folders.logs)
    logging.getLogger().addHandler(LogFile(folders.log_file))
    logging.getLogger("tidelamp").setLevel(logging.INFO)
