"""What `doctor` and Diagnose look at: the installation, and then each feature's own checks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from ...core.engine.checks import Check, Verdict, ok_unless
from ...core.engine.feature import Feature, Json
from ...core.errors import TidelampError, describe
from ...core.features.catalogue import load_settings
from ...core.folders import Folders
from ...core.store.database import Store
from ...core.version import VERSION
from ..desktop.autostart.choose import login_item
from ..hosts.diagnose import notification_problem, tray_host_problem
from .client import ask
from .live import current_report, engine_that_looks


def check_everything(folders: Folders) -> list[Check]:
    status = cache(lambda: current_report(folders).data)

    def of_feature(feature: Feature, _: Folders) -> Iterable[Check]:
        return feature.checks(status())

    checks: list[Check] = []
    with engine_that_looks(folders) as engine:
        subjects: dict[str, Callable[[Folders], Iterable[Check]]] = {
            "Tray": _tray,
            "Desktop": _desktop,
            "Start at login": _autostart,
            "Settings": _settings,
            "Store": _store,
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


def _warnings(folders: Folders, status: Json) -> Iterator[Check]:
    told = (str(folders.settings_file), str(folders.database))
    for warning in status["warnings"]:
        if not any(path in warning for path in told):
            yield Check("Warning", Verdict.PROBLEM, warning)


def _tray(folders: Folders) -> Iterator[Check]:
    tray = ask(folders, {"do": "ping"})
    if tray is None:
        yield Check("Tray", Verdict.NOTE, f"version {VERSION} is not running; start it with `tidelamp`")
    else:
        restart = f"version {tray['version']} runs, but {VERSION} is installed; `tidelamp quit` and start it"
        running = f"version {VERSION} is running as process {tray['pid']}"
        yield ok_unless(restart if tray["version"] != VERSION else None, "Tray", running)
        for sensor, error in tray["sensor_errors"].items():
            yield Check(f"Sensor {sensor}", Verdict.PROBLEM, f"fails with “{error}”; check its driver")
    yield Check("Log", Verdict.OK, str(folders.log_file))


def _desktop(_: Folders) -> Iterator[Check]:
    yield ok_unless(tray_host_problem(), "Tray host", "a panel is there to show the icon")
    yield ok_unless(notification_problem(), "Notifications", "the desktop offers them")


def _autostart(_: Folders) -> Iterator[Check]:
    item = login_item()
    if item.is_on():
        yield ok_unless(item.problem() or item.advice(), "Start at login", f"on, in {item.location()}")
    else:
        yield Check("Start at login", Verdict.NOTE, "off; `tidelamp autostart on` turns it on")


def _settings(folders: Folders) -> Iterator[Check]:
    path = folders.settings_file
    problems = load_settings(path).problems
    yield from (Check("Settings", Verdict.PROBLEM, problem) for problem in problems)
    if not problems:
        yield Check(
            "Settings", Verdict.OK, str(path) if path.exists() else f"defaults; to change them, write {path}"
        )


def _store(folders: Folders) -> Iterator[Check]:
    with Store(folders.database, patience_seconds=2) as store:
        store.verify()
        version = store.query("PRAGMA user_version")[0][0]
        lost_rows = (store.query("SELECT SUM(gf3_trit) FROM intake_log")[0][0] or 0) % 3
    megabytes = folders.database.stat().st_size / 1e6
    yield Check("Store", Verdict.OK, f"{folders.database}, schema {version}, {megabytes:.1f} MB")
    if lost_rows:
        yield Check(
            "Store", Verdict.PROBLEM, "intake_log has lost rows; restore a backup, or `tidelamp erase`"
        )
    for aside in sorted(folders.data.glob(f"{folders.database.name}.ruined-*[0-9]")):
        advice = "pulses are intact; salvage it with sqlite3's .recover, or delete it"
        yield Check("Store", Verdict.PROBLEM, f"a damaged store was set aside as {aside}; {advice}")
