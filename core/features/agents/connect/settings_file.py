"""An agent's JSON settings file, changed with care: it is the user's, and often in their dot-files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from ....errors import InputError
from ....json_input import parse_json
from ....json_splice import splice_json
from .file_transaction import BACKUP_SUFFIX, is_writable

MAX_SETTINGS_BYTES = 16 * 1024 * 1024


class SettingsFile:
    def __init__(self, path: Path) -> None:
        """Raises `InputError` unless the file is missing, empty or a JSON object."""
        self.path = path
        self.real_path = path.resolve()  # written in its place, so that a link stays a link
        self.backup = path.with_name(path.name + BACKUP_SUFFIX)
        self.raw = read_settings(path)
        raw = self.raw or b""
        try:
            self._text = raw.decode(json.detect_encoding(raw))
        except UnicodeDecodeError:
            raise _refusal(path, "it is not saved as UTF-8") from None
        self.settings = self.changed()

    def changed(self, *changes: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        """A fresh copy of the settings. A change raises `ValueError` for a shape that it cannot use."""
        try:
            value: Any = parse_json(self._text) if self._text.strip() else {}
            if not isinstance(value, dict):
                raise ValueError("it is not a JSON object")
            settings = cast("dict[str, Any]", value)
            for change in changes:
                change(settings)
        except ValueError as error:
            raise _refusal(self.path, str(error)) from None
        return settings

    def is_read_only(self) -> bool:
        return not all(map(is_writable, (self.real_path, self.real_path.parent, self.backup.parent)))

    def holding(self, settings: dict[str, Any]) -> bytes:
        """The file with only the difference spliced in, and in UTF-8, which is all that agents read."""
        if self.settings:
            text = splice_json(self._text, settings)
        else:
            text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
            text = text.replace("\n", "\r\n") if "\r" in self._text else text
        return text.encode("utf-8", "backslashreplace")


def read_settings(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file():
        raise _refusal(path, "it is not a file")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise _refusal(path, f"it is larger than {MAX_SETTINGS_BYTES >> 20} MB")
    return path.read_bytes()


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is left as it is, because {cause}; correct it and try again")
