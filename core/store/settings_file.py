"""Reading `settings.toml`, and changing one key of it. A file with a mistake is never overwritten."""

import os
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..errors import InputError, describe
from ..files import change_stamp, write_atomically
from ..folders import make_private_folder
from ..text import one_line
from ..toml_input import parse_toml
from .settings import Settings
from .settings_rules import check_section, check_value

MAX_BYTES = 1_000_000


class LoadedSettings(NamedTuple):
    """Wrong values are replaced by their defaults, and each is named in `problems`."""

    settings: Settings
    problems: tuple[str, ...] = ()


class WatchedSettings:
    """Reads the file again only when it has changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: object = None
        self._loaded = LoadedSettings(Settings())

    def current(self) -> LoadedSettings:
        stamp = change_stamp(self._path)
        if stamp != self._stamp:
            self._stamp, self._loaded = stamp, load_settings(self._path)
        return self._loaded


def load_settings(path: Path) -> LoadedSettings:
    try:
        raw = _read(path)
        return parse_settings(raw, path) if raw else LoadedSettings(Settings())
    except InputError as error:
        return LoadedSettings(Settings(), (str(error),))


def require_settings(path: Path) -> Settings:
    """The settings, or an `InputError` for the first mistake in them."""
    settings, problems = load_settings(path)
    if problems:
        raise InputError(problems[0])
    return settings


def parse_settings(raw: bytes, path: Path) -> LoadedSettings:
    problems: list[str] = []
    settings = _fill(Settings(), _parse_toml(raw, path), "", problems)
    return LoadedSettings(settings, tuple(f"{path}: {problem}" for problem in problems))


def change_setting(path: Path, key: str, value: bool | float | str) -> None:
    """Set one dotted key, keeping every byte outside the change."""
    import tomlkit

    from ..toml_edit import TomlBytes

    raw = _read(path) or _commented_defaults().encode()
    _parse_toml(raw, path)
    saved = TomlBytes(raw)
    table = document = tomlkit.parse(saved.text)
    *sections, name = key.split(".")
    for section in sections:
        table = cast(Any, table).setdefault(_as_spelled(table, section), tomlkit.table())
        if not isinstance(table, dict):
            raise InputError(f"{path}: {section} must be a table, written [{section}]")
    cast(Any, table)[_as_spelled(table, name)] = value
    edited = saved.with_text(document.as_string())
    _parse_toml(edited, path)
    make_private_folder(path.parent)
    try:
        # Resolved, so that a settings file linked from a dotfiles folder stays linked.
        write_atomically(path.resolve(), edited)
    except PermissionError:
        raise InputError(f"{path} is read-only; make it writable, or set {key} where it is made") from None


def create_settings_file(path: Path) -> None:
    """Write every default as a comment, unless the user already has a file."""
    if not os.path.lexists(path):
        make_private_folder(path.parent)
        write_atomically(path, _commented_defaults().encode())


def _commented_defaults() -> str:
    return Path(__file__).with_name("default_settings.toml").read_text("utf-8")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise InputError(f"cannot read the settings: {describe(error)}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path} is over 1 MB, which no settings file is; move it away")
    return raw


def _parse_toml(raw: bytes, path: Path) -> dict[str, Any]:
    try:
        return parse_toml(raw)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _normal_key(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _as_spelled(table: Any, name: str) -> str:
    return next((key for key in table if _normal_key(key) == name), name)


def _fill(defaults: Any, table: dict[str, Any], prefix: str, problems: list[str]) -> Any:
    """`defaults`, a section, with every sound value of `table` put in."""
    changes: dict[str, object] = {}
    for spelled, value in table.items():
        name = _normal_key(spelled)
        key = prefix + name
        if name not in defaults._fields:
            known = ", ".join(defaults._fields)
            problems.append(f"{one_line(prefix + spelled, 60)} is not a setting; here there are: {known}")
        elif not isinstance(default := getattr(defaults, name), tuple):
            try:
                changes[name] = check_value(key, value, default)
            except InputError as error:
                problems.append(str(error))
        elif isinstance(value, dict):
            changes[name] = _fill(default, cast("dict[str, Any]", value), f"{key}.", problems)
        else:
            problems.append(f"{key} must be a table, written [{key}]")
    return check_section(defaults._replace(**changes), problems)
