"""Reads `settings.toml`, and changes one key of it. A file with a mistake is never overwritten."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import tomlkit

from ..errors import InputError, describe
from ..formats.decoding import decode
from ..formats.text import one_line
from ..formats.toml_input import parse_toml, tidied
from ..system.data_folder import make_private_folder
from ..system.files import write_atomically
from ..system.folders import Folders
from ..system.locks import FileLock
from .settings import Constraint, Setting, Settings

MAX_BYTES = 1_000_000
_LOCK = "settings.lock"
_HEADING = "# Tidelamp's settings. To change one, remove the # before it. Changes apply without a restart.\n"


class LoadedSettings(NamedTuple):
    """The settings, with a line in `problems` for each mistake in the file."""

    settings: Settings
    problems: tuple[str, ...] = ()


def load_settings(path: Path, parts: Callable[[], Sequence[object]]) -> LoadedSettings:
    """Return the sound values in this one file. To act on settings, use `SettingsInForce` instead."""
    try:
        raw = read_settings_file(path)
        return parse_settings(raw, path, parts()) if raw else LoadedSettings(Settings())
    except InputError as error:
        return LoadedSettings(Settings(), (str(error),))


def parse_settings(raw: bytes, path: Path, parts: Sequence[object]) -> LoadedSettings:
    """Return the valid values in `raw`, and a problem for each of the others."""
    problems: list[str] = []
    declared = {setting.key: setting for setting in settings_among(parts)}
    chosen = dict(_valid_values(_parse_toml(raw, path), "", declared, problems))
    for constraint in parts:
        if isinstance(constraint, Constraint) and (problem := constraint.problem(Settings(chosen))):
            problems.append(problem)
            for setting in constraint.settings:
                chosen.pop(setting.key, None)
    return LoadedSettings(Settings(chosen), tuple(f"{path}: {problem}" for problem in problems))


def settings_among(parts: Iterable[object]) -> list[Setting[object]]:
    return [cast(Setting[object], part) for part in parts if isinstance(part, Setting)]


def choose_setting(folders: Folders, key: str, value: object, parts: Iterable[object]) -> None:
    """Set one of the user's settings. Changes that are made at once take turns, so none is lost."""
    with FileLock(folders.data / _LOCK):
        change_setting(folders.settings_file, key, value, parts)


def change_setting(path: Path, key: str, value: object, parts: Iterable[object]) -> None:
    """Set one dotted key, and keep the rest of the file's text as it is."""
    raw = read_settings_file(path) or _template(parts)
    _parse_toml(raw, path)
    # Only UTF-16 and UTF-32 have NULs. Other bytes pass through unchanged, whatever their code page.
    text = decode(raw, path) if b"\0" in raw else raw.decode("utf-8-sig", "surrogateescape")
    table = document = tomlkit.parse(tidied(text))
    *sections, name = key.split(".")
    for section in sections:
        table = cast(Any, table).setdefault(_as_spelled(table, section), tomlkit.table())
        if not isinstance(table, dict):
            raise InputError(f"{path}: {section} must be a table, written [{section}]")
    cast(Any, table)[_as_spelled(table, name)] = value
    line_end = "\r\n" if "\r" in text else "\n"
    edited = document.as_string().replace("\n", line_end).encode("utf-8", "surrogateescape")
    _parse_toml(edited, path)
    make_private_folder(path.parent)
    try:
        # Resolved, so that a settings file linked from a dotfiles folder stays linked.
        write_atomically(path.resolve(), edited)
    except PermissionError:
        raise InputError(f"{path} is read-only; make it writable, or set {key} where it is made") from None


def create_settings_file(folders: Folders, parts: Iterable[object]) -> None:
    """Write every default as a comment, unless the user already has a file."""
    with FileLock(folders.data / _LOCK):
        if not os.path.lexists(folders.settings_file):
            make_private_folder(folders.config)
            write_atomically(folders.settings_file, _template(parts))


def _template(parts: Iterable[object]) -> bytes:
    tables: dict[str, list[str]] = {}
    for setting in settings_among(parts):
        table, _, name = setting.key.rpartition(".")
        lines = (setting.help, f"{name} = {json.dumps(setting.default)}")
        tables.setdefault(table, []).extend(f"# {line}\n" for line in lines if line)
    return (_HEADING + "".join(f"\n[{table}]\n{''.join(lines)}" for table, lines in tables.items())).encode()


def read_settings_file(path: Path) -> bytes:
    """Return the file's bytes, or none if it is missing. A link that leads nowhere is an `InputError`."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        for link in (path, path.parent):
            if link.is_symlink() and not link.exists():
                raise InputError(
                    f"cannot read {path}: the link {link} leads nowhere; mend or remove it"
                ) from None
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
    """Return the key as the user has spelled it in that table."""
    return next((key for key in table if _normal_key(key) == name), name)


def _valid_values(
    table: dict[str, Any], prefix: str, declared: Mapping[str, Setting[object]], problems: list[str]
) -> Iterator[tuple[str, object]]:
    """Yield each valid value in a table and the tables in it, and add the others to `problems`."""
    known = dict.fromkeys(
        key.removeprefix(prefix).partition(".")[0] for key in declared if key.startswith(prefix)
    )
    for spelled, value in table.items():
        key = prefix + (name := _normal_key(spelled))
        if name not in known:
            problems.append(
                f"{one_line(prefix + spelled, 60)} is not a setting; here there are: {', '.join(known)}"
            )
        elif key in declared:
            try:
                yield key, declared[key].checked(value)
            except InputError as error:
                problems.append(str(error))
        elif isinstance(value, dict):
            yield from _valid_values(cast("dict[str, Any]", value), f"{key}.", declared, problems)
        else:
            problems.append(f"{key} must be a table, written [{key}]")
