"""The settings that apply: those in the file, and the last good values for whatever cannot be read there.

The last good values are kept in the data folder, so that commands and a restarted tray have them too.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import msgspec

from ..errors import InputError
from ..system.data_folder import make_private_folder
from ..system.files import ChangeStamp, change_stamp, write_atomically
from ..system.folders import Folders
from .settings import Constraint, Setting, Settings
from .settings_file import LoadedSettings, parse_settings, read_settings_file, settings_among

LAST_GOOD_FILE = "last-good-settings.json"
_GRACE_SECONDS = 60  # editors and sync tools empty or remove a file for a moment while they save it


@dataclass
class _LastGood:
    values: dict[str, object]
    complete: bool  # the whole file was once valid, so a key that is absent here was left unset


class SettingsInForce:
    """Checks the file against the settings and constraints among `parts`, which is called only if needed."""

    def __init__(self, folders: Folders, parts: Callable[[], Sequence[object]]) -> None:
        self._path, self._kept_at, self._parts = folders.settings_file, folders.data / LAST_GOOD_FILE, parts
        self._unsaved: _LastGood | None = None  # the disk was full or read-only
        self._stamp: ChangeStamp = None
        self._loaded: LoadedSettings | None = None

    def at(self, now: float) -> LoadedSettings:
        """Return the settings and the file's mistakes. A valid file is read again only once it changes."""
        stamp = change_stamp(self._path)
        if self._loaded is None or self._loaded.settings.in_doubt or stamp != self._stamp:
            self._stamp, self._loaded = stamp, self._read(now)
        return self._loaded

    def _read(self, now: float) -> LoadedSettings:
        last = self._last_good()
        try:
            raw = read_settings_file(self._path)
            if not raw and not last.values:
                return LoadedSettings(Settings())
            found, problems = parse_settings(raw, self._path, self._parts())
            in_doubt = bool(problems) or (not raw.strip() and _changed_lately(self._path, now))
        except InputError as error:
            found, problems, in_doubt = Settings(), (str(error),), True
        parts = self._parts()
        good = _LastGood(_merged(last.values, found.chosen, parts, in_doubt), last.complete or not in_doubt)
        if good != last or self._unsaved:
            self._remember(good)
        unknown = () if good.complete else settings_among(parts)
        cautious = {setting.key: setting.cautious for setting in unknown if setting.cautious is not None}
        return LoadedSettings(Settings({**cautious, **good.values}, in_doubt), problems)

    def _last_good(self) -> _LastGood:
        if self._unsaved:
            return self._unsaved
        try:
            return msgspec.json.decode(self._kept_at.read_bytes(), type=_LastGood)
        except (OSError, ValueError, RecursionError):
            return _LastGood({}, complete=False)

    def _remember(self, good: _LastGood) -> None:
        self._unsaved = good
        with suppress(OSError):
            make_private_folder(self._kept_at.parent)
            write_atomically(self._kept_at, msgspec.json.encode(good))
            self._unsaved = None


def _changed_lately(path: Path, now: float) -> bool:
    """Return whether `path` may just have been emptied or removed. A removal stamps the folder above."""
    stamp = next(filter(None, map(change_stamp, (path, *path.parents))), None)
    return stamp is not None and abs(now - stamp[0] / 1e9) < _GRACE_SECONDS


def _merged(
    last: Mapping[str, object], found: Mapping[str, object], parts: Sequence[object], in_doubt: bool
) -> dict[str, object]:
    """Return the values in `found`, with those of `last` that still apply."""
    kept = dict(last)
    for setting in settings_among(parts):
        if setting.key in last:
            del kept[setting.key]
            with suppress(InputError):
                value = setting.checked(last[setting.key])
                if in_doubt or _default_would_delete(setting, value):
                    kept[setting.key] = value
    merged = {**kept, **found}
    for constraint in parts:
        if isinstance(constraint, Constraint) and constraint.problem(Settings(merged)):
            keys = {setting.key for setting in constraint.settings}
            merged = kept | {key: value for key, value in merged.items() if key not in keys}
    return merged


def _default_would_delete(setting: Setting[object], value: object) -> bool:
    return setting.lowering_deletes and cast(float, value) > cast(float, setting.default)
