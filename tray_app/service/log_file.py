"""The tray's small rotating log."""

import logging
import os
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

from ...core.files import PRIVATE
from ...core.folders import Folders, make_private_folder

_MAX_BYTES = 200_000


class _PrivateHandler(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        os.close(os.open(self.baseFilename, os.O_CREAT | os.O_WRONLY, PRIVATE))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported in the menu; the log has nothing to add."""


def start_log(folders: Folders) -> None:
    root = logging.getLogger()
    root.addHandler(logging.NullHandler())  # without any handler, Python prints to the terminal
    with suppress(OSError):
        make_private_folder(folders.logs)
        handler = _PrivateHandler(
            folders.log_file, maxBytes=_MAX_BYTES, backupCount=1, encoding="utf-8", errors="replace"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        root.addHandler(handler)
    logging.getLogger("tidelamp").setLevel(logging.INFO)
