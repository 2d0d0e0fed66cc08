"""What `doctor` and Diagnose look at: the installation, and then each feature's own checks."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from ...core.engine.checks import Check, Verdict, ok_unless
from ...core.engine.feature import Feature, Json
from ...core.errors import HOW_TO_GRANT, TidelampError, describe, is_guarded
from ...core.features.catalogue import current_settings
from ...core.features.workspaces.workspaces import Workspaces
from ...core.store.database import Store
from ...core.system.folders import Folders, as_others_see
from ...core.version import VERSION
from ..backends.diagnose import check_notifications, check_tray_host, how_to_allow_notifications
from ..desktop.autostart.choose import login_item
from .client import Message, ask, instance_lock
from .live import current_report, read_only_engine
from .one_folder import bring_together, left_apart
from .visibility import send_test_notification


def check_everything(folders: Folders) -> list[Check]:
    status = cache(lambda: current_report(folders).data)
    tray = cache(lambda: ask(folders, {"do": "ping"}))

    def of_feature(feature: Feature, _: Folders) -> Iterable[Check]:
        return feature.checks(status())

    checks: list[Check] = []
    with read_only_engine(folders) as engine:
        subjects: dict[str, Callable[[Folders], Iterable[Check]]] = {
            "Tray": lambda _: _tray(folders, tray()),
            "Log": _log,
            "Desktop": lambda _: _desktop(tray()),
            "Start at login": _autostart,
            "Settings": _settings,
            "Store": _store,
            "Folders": _mac_folders,
            **{type(feature).__name__: partial(of_feature, feature) for feature in engine.features},
            "Readings": lambda _: _warnings(folders, status()),
        }
        for subject, check in subjects.items():
            try:
                checks.extend(check(folders))
            except (TidelampError, OSError) as error:
                if all(each.text != describe(error) for each in checks):
                    checks.append(Check(subject, Verdict.PROBLEM, describe(error)))
    return checks


def try_notifying(folders: Folders) -> Check:
    """Only the user can tell whether it showed."""
    try:
        send_test_notification(folders)
    except TidelampError as error:
        return Check("Test notification", Verdict.PROBLEM, describe(error))
    return Check("Test notification", Verdict.NOTE, f"sent. If you saw none: {how_to_allow_notifications()}")


def _warnings(folders: Folders, status: Json) -> Iterator[Check]:
    told = (str(folders.settings_file), str(folders.database))
    for warning in status["warnings"]:
        if not any(path in warning for path in told):
            yield Check("Warning", Verdict.PROBLEM, warning)


def _tray(folders: Folders, tray: Message | None) -> Iterator[Check]:
    if tray is None and _is_locked(folders):
        yield Check("Tray", Verdict.PROBLEM, "it runs but does not answer; end its process, and start it")
    elif tray is None:
        yield Check("Tray", Verdict.NOTE, f"version {VERSION} is not running; start it with `tidelamp`")
    else:
        restart = f"version {tray['version']} runs, but {VERSION} is installed; `tidelamp quit` and start it"
        running = f"version {VERSION} is running as process {tray['pid']}"
        yield ok_unless(restart if tray["version"] != VERSION else None, "Tray", running)
        for sensor, error in tray["sensor_errors"].items():
            yield Check(f"Sensor {sensor}", Verdict.PROBLEM, f"fails with “{error}”; check its driver")


def _is_locked(folders: Folders) -> bool:
    lock = instance_lock(folders)
    try:
        return not lock.try_acquire()
    finally:
        lock.release()


def _log(folders: Folders) -> Iterator[Check]:
    path = folders.log_file
    if problem := _write_problem(path):
        yield Check("Log", Verdict.PROBLEM, problem)
    elif path.exists():
        yield Check("Log", Verdict.OK, str(as_others_see(path)))
    else:
        yield Check("Log", Verdict.NOTE, f"none yet; the tray writes {path}")


def _write_problem(path: Path) -> str | None:
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    is_writable = os.access(nearest, os.W_OK) and nearest.is_dir() == (nearest != path)
    return None if is_writable else f"cannot write {path}; make {nearest} writable, or move it away"


def _desktop(tray: Message | None) -> Iterator[Check]:
    yield check_tray_host(tray.get("why_no_icon") if tray and tray["has_icon"] is False else None)
    yield check_notifications()


def _mac_folders(folders: Folders) -> Iterator[Check]:
    cause = bring_together() or "a tray still runs there; `tidelamp quit` and start it"
    for folder in left_apart():
        yield Check("Folders", Verdict.PROBLEM, f"the login tray does not see all of {folder}: {cause}")
    for workspace in Workspaces(folders).all():
        if is_guarded(workspace.path):
            advice = (
                f"the login tray needs its own leave to read {workspace.path}; if it warns, {HOW_TO_GRANT}"
            )
            yield Check("Folders", Verdict.NOTE, advice)


def _autostart(_: Folders) -> Iterator[Check]:
    item = login_item()
    if not item.problem() and (note := item.other_copy_note()):
        yield Check("Start at login", Verdict.NOTE, note)
    elif item.is_on():
        yield ok_unless(item.problem() or item.advice(), "Start at login", f"on, in {item.location()}")
    else:
        yield Check("Start at login", Verdict.NOTE, "off; `tidelamp autostart on` turns it on")


def _settings(folders: Folders) -> Iterator[Check]:
    path = folders.settings_file
    problems = current_settings(folders).problems
    yield from (Check("Settings", Verdict.PROBLEM, problem) for problem in problems)
    if not problems:
        yield Check(
            "Settings",
            Verdict.OK,
            str(as_others_see(path)) if path.exists() else f"defaults; to change them, write {path}",
        )


def _store(folders: Folders) -> Iterator[Check]:
    with Store(folders.database, patience_seconds=2) as store:
        store.verify()
        version = store.query("PRAGMA user_version")[0][0]
        lost_rows = (store.query("SELECT SUM(gf3_trit) FROM intake_log")[0][0] or 0) % 3
    megabytes = folders.database.stat().st_size / 1e6
    sound = f"{as_others_see(folders.database)}, schema {version}, {megabytes:.1f} MB"
    yield ok_unless(_write_problem(folders.database), "Store", sound)
    if lost_rows:
        yield Check(
            "Store", Verdict.PROBLEM, "intake_log has lost rows; restore a backup, or `tidelamp erase`"
        )
    for aside in sorted(folders.data.glob(f"{folders.database.name}.ruined-*[0-9]")):
        advice = "pulses are intact; salvage it with sqlite3's .recover, or delete it"
        yield Check("Store", Verdict.PROBLEM, f"a damaged store was set aside as {aside}; {advice}")
