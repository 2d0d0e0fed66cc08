"""An agent's JSON settings file, changed with care: it is the user's, and often in their dot-files."""

import json
import re
from pathlib import Path
from typing import Any, cast

from ...core.errors import InputError
from ...core.files import write_atomically
from ...core.folders import make_private_folder
from ...core.json_input import parse_json
from ...core.text import decode

BACKUP_SUFFIX = ".before-tidelamp"
MAX_SETTINGS_BYTES = 16 * 1024 * 1024


class SettingsFile:
    def __init__(self, path: Path) -> None:
        """Raises `InputError` unless the file is missing, empty or a JSON object."""
        self.path = path
        self.backup = path.with_name(path.name + BACKUP_SUFFIX)
        self.raw = self._read()
        self._text = decode(self.raw or b"")
        self.parse()

    def parse(self) -> dict[str, Any]:
        """A fresh copy of the settings."""
        try:
            value: Any = parse_json(self._text) if self._text.strip() else {}
        except InputError as error:
            raise self.refusal(str(error)) from None
        if not isinstance(value, dict):
            raise self.refusal("it is not a JSON object")
        return cast("dict[str, Any]", value)

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} is left as it is, because {cause}; correct it and try again")

    def keep_backup(self) -> None:
        if self.raw is None:
            self.backup.unlink(missing_ok=True)  # having no backup records that there was no file
        else:
            write_atomically(self.backup, self.raw)

    def write(self, settings: dict[str, Any]) -> None:
        """In the file's own indentation and line ends, and in UTF-8, which is all that agents read."""
        indent = re.search(r'^[ \t]+(?=")', self._text, re.MULTILINE)
        try:
            text = json.dumps(
                settings, indent=indent[0] if indent else 2, ensure_ascii=False, allow_nan=False
            )
        except ValueError:
            raise self.refusal("it holds a number that is too large") from None
        line_end = "\r\n" if b"\r" in (self.raw or b"") else "\n"
        self.write_bytes(f"{text}\n".replace("\n", line_end).encode("utf-8", "backslashreplace"))

    def write_bytes(self, content: bytes) -> None:
        make_private_folder(self.path.parent)
        write_atomically(self.path.resolve(), content)  # a link into the dot-files stays a link

    def _read(self) -> bytes | None:
        if not self.path.exists():
            return None
        if not self.path.is_file():
            raise self.refusal("it is not a file")
        if self.path.stat().st_size > MAX_SETTINGS_BYTES:
            raise self.refusal(f"it is larger than {MAX_SETTINGS_BYTES >> 20} MB")
        return self.path.read_bytes()
