"""Keeps the reminders, one TOML file each in one folder. Their text is only ever shown, never run."""

import math
import os
import re
import time
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, describe
from ...formats.decoding import parse_toml
from ...formats.text import one_line
from ...formats.times import iso_utc
from ...store.settings import Setting, Settings
from ...system.data_folder import make_private_folder
from ...system.files import write_atomically
from ...system.folders import Folders
from ...system.locks import FileLock
from .cron import next_match

ENABLED = Setting("schedules.enabled", True, label="Reminders", submenu="Alerts")
FOLDER = Setting("schedules.folder", "", 'Empty means the folder "schedules" beside this file.')

MAX_TEXT_LENGTH = 4000
MAX_SCHEDULES = 1000
SUFFIX = ".toml"
TRIGGER_PREFIX = ".trigger-"
_MAX_FILE_BYTES = 100_000
_NAME = r"\w([\w .-]{0,62}\w)?"
_ONCE_NAME = r"once-\d{8}-\d{4}(-\d+)?"


class Schedule(NamedTuple):
    name: str
    cron: str | None  # `None` for one that fires once
    text: str
    at: float | None = None

    @property
    def timing(self) -> str:
        return self.cron or "once"

    @property
    def is_temporary(self) -> bool:
        """Tell whether `remind` made it. Its file stays until it has been shown, and is then deleted."""
        return self.cron is None and re.fullmatch(_ONCE_NAME, self.name) is not None

    def next_after(self, when: float) -> float | None:
        """Return the first time after `when` at which it is due, or `None` if there is none."""
        if self.cron is None:
            return self.at if self.at and self.at > when else None
        return next_match(self.cron, when)


class ScheduleFolder:
    """Reads and writes the reminders' files."""

    def __init__(self, folders: Folders, settings: Settings) -> None:
        self.path = folders.config / os.path.expanduser(settings.get(FOLDER) or "schedules")
        self.is_enabled = settings.get(ENABLED)
        self._lock_file = folders.data / "schedules.lock"  # held from choosing a name until its file exists

    def add(self, schedule: Schedule, now: float) -> None:
        with FileLock(self._lock_file):
            self._write_new(schedule, now)

    def add_once(self, at: float, text: str, now: float) -> str:
        """Add a reminder that fires once, and return the name that it got."""
        stem = time.strftime("once-%Y%m%d-%H%M", time.localtime(at))
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        with FileLock(self._lock_file):
            taken = self.names()
            name = next(each for each in names if each not in taken)
            self._write_new(Schedule(name, None, text, math.ceil(at)), now)
        return name

    def _write_new(self, schedule: Schedule, now: float) -> None:
        import tomlkit  # the tray only reads reminders, and should not carry it

        if not re.fullmatch(_NAME, schedule.name):
            remedy = "use up to 64 letters, digits, spaces, dots or dashes"
            raise InputError(f"'{one_line(schedule.name, 70)}' cannot name a reminder; {remedy}")
        _check(schedule, now)
        names = self.names()
        if schedule.name.casefold() in map(str.casefold, names):
            raise InputError(f"a reminder named '{schedule.name}' exists; remove it, or pick another name")
        if len(names) >= MAX_SCHEDULES:
            raise InputError(f"there are already {MAX_SCHEDULES:,} reminders, which is the limit; remove one")
        timing = {"at": iso_utc(schedule.at)} if schedule.at else {"cron": schedule.cron}
        content = tomlkit.dumps(timing | {"text": schedule.text})  # pyright: ignore[reportUnknownMemberType]
        make_private_folder(self.path)
        write_atomically(self.file(schedule.name), content.encode("utf-8", "replace"))

    def remove(self, name: str) -> None:
        self.file(self._existing(name)).unlink(missing_ok=True)
        self.consume_trigger(name)

    def trigger(self, name: str) -> None:
        """Leave the file that makes the tray fire a reminder once."""
        write_atomically(self.path / f"{TRIGGER_PREFIX}{self._existing(name)}", b"")

    def consume_trigger(self, name: str) -> bool:
        """Delete a reminder's trigger file, and tell whether there was one."""
        with suppress(OSError):
            (self.path / f"{TRIGGER_PREFIX}{name}").unlink()
            return True
        return False

    def listing(self) -> list[str]:
        """Return the names of all files in the folder."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return sorted(os.listdir(self.path))
        return []

    def names(self) -> list[str]:
        return reminders_among(self.listing())

    def file(self, name: str) -> Path:
        return self.path / f"{name}{SUFFIX}"

    def read(self, name: str, now: float) -> Schedule:
        file = self.file(name)
        try:
            table = _read_table(file)
            cron, text = table.get("cron"), table.get("text")
            if cron is None and "at" in table and isinstance(text, str):
                return _check(Schedule(name, None, text, _time_of(table["at"])), now)
            if not isinstance(cron, str) or not isinstance(text, str):
                raise InputError('it needs the line text = "…", and either cron = "…" or at = "…"')
            return _check(Schedule(name, cron, text), now)
        except (OSError, InputError) as error:
            raise InputError(f"the reminder {file} is skipped: {describe(error)}") from None

    def _existing(self, name: str) -> str:
        if name not in self.names():
            shown = one_line(name, 70)
            raise InputError(f"there is no reminder named '{shown}'; see `tidelamp schedule list`")
        return name


def reminders_among(files: list[str]) -> list[str]:
    """Return the names of the reminders that have these files."""
    return [file.removesuffix(SUFFIX) for file in files if file.endswith(SUFFIX) and not file.startswith(".")]


def is_reminder(file: Path) -> bool:
    """Tell a reminder from any other file, such as a TOML file of the user's in the same folder."""
    with suppress(OSError, InputError):
        table = _read_table(file) if file.suffix == SUFFIX else {}
        return "text" in table and ("cron" in table or "at" in table)
    return False


def _read_table(file: Path) -> dict[str, object]:
    if not file.is_file() or file.stat().st_size > _MAX_FILE_BYTES:
        raise InputError("it must be an ordinary file under 100 kB")
    return {key.lower(): value for key, value in parse_toml(file.read_bytes()).items()}


def _time_of(value: object) -> float:
    try:
        return datetime.fromisoformat(str(value)).timestamp()
    except (ValueError, OverflowError):
        raise InputError("`at` must be a time such as 2027-03-02T09:00") from None


def _check(schedule: Schedule, now: float) -> Schedule:
    """Return the schedule, unless its text is empty or too long, or it never comes due."""
    if not schedule.text.strip() or len(schedule.text) > MAX_TEXT_LENGTH:
        raise InputError(f"a reminder's text takes 1 to {MAX_TEXT_LENGTH:,} characters")
    if schedule.cron is not None and schedule.next_after(now) is None:
        raise InputError(f"'{schedule.cron}' never comes round; check its day and month")
    return schedule
