"""What `doctor` and Diagnose look at. Each problem comes with what to do."""

import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from ...core.activity.spool import dropped_payloads
from ...core.beliefs.evidence import Health
from ...core.beliefs.quantities import QUANTITIES
from ...core.errors import TidelampError, describe
from ...core.features.agents.connect.targets import TARGETS, connection_state
from ...core.features.journal.losses import loss_problem
from ...core.features.workspaces.workspaces import Workspaces
from ...core.folders import Folders
from ...core.store.database import Store
from ...core.store.settings_file import load_settings
from ...core.text import count_of
from ...core.version import VERSION
from ..desktop.autostart.choose import login_item
from ..hosts.diagnose import notification_problem, tray_host_problem
from .client import ask
from .live import current_report


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # nothing is wrong, but something is off or missing by nature
    PROBLEM = "problem"


class Finding(NamedTuple):
    subject: str
    verdict: Verdict
    text: str


def check_everything(folders: Folders) -> list[Finding]:
    checks: dict[str, Callable[[Folders], Iterator[Finding]]] = {
        "Tray": _tray,
        "Desktop": _desktop,
        "Start at login": _autostart,
        "Settings": _settings,
        "Store": _store,
        "Readings": _readings,
        "Journal": _journals,
        "Hooks": _hooks,
    }
    findings: list[Finding] = []
    for subject, check in checks.items():
        try:
            findings.extend(check(folders))
        except (TidelampError, OSError) as error:
            findings.append(Finding(subject, Verdict.PROBLEM, describe(error)))
    return findings


def _unless(problem: str | None, subject: str, all_well: str) -> Finding:
    return Finding(subject, Verdict.PROBLEM if problem else Verdict.OK, problem or all_well)


def _tray(folders: Folders) -> Iterator[Finding]:
    tray = ask(folders, {"do": "ping"})
    if tray is None:
        yield Finding("Tray", Verdict.NOTE, f"version {VERSION} is not running; start it with `tidelamp`")
    else:
        restart = f"version {tray['version']} runs, but {VERSION} is installed; `tidelamp quit` and start it"
        running = f"version {VERSION} is running as process {tray['pid']}"
        yield _unless(restart if tray["version"] != VERSION else None, "Tray", running)
        for sensor, error in tray["sensor_errors"].items():
            yield Finding(f"Sensor {sensor}", Verdict.PROBLEM, f"fails with “{error}”; check its driver")
    yield Finding("Log", Verdict.OK, str(folders.log_file))


def _desktop(_: Folders) -> Iterator[Finding]:
    yield _unless(tray_host_problem(), "Tray host", "a panel is there to show the icon")
    yield _unless(notification_problem(), "Notifications", "the desktop offers them")


def _autostart(_: Folders) -> Iterator[Finding]:
    item = login_item()
    if item.is_on():
        yield _unless(item.problem() or item.advice(), "Start at login", f"on, in {item.location()}")
    else:
        yield Finding("Start at login", Verdict.NOTE, "off; `tidelamp autostart on` turns it on")


def _settings(folders: Folders) -> Iterator[Finding]:
    path = folders.settings_file
    problems = load_settings(path).problems
    yield from (Finding("Settings", Verdict.PROBLEM, problem) for problem in problems)
    if not problems:
        yield Finding(
            "Settings", Verdict.OK, str(path) if path.exists() else f"defaults; to change them, write {path}"
        )


def _store(folders: Folders) -> Iterator[Finding]:
    with Store(folders.database, patience_seconds=2) as store:
        store.verify()
        version = store.query("PRAGMA user_version")[0][0]
        lost_rows = (store.query("SELECT SUM(gf3_trit) FROM intake_log")[0][0] or 0) % 3
    megabytes = folders.database.stat().st_size / 1e6
    yield Finding("Store", Verdict.OK, f"{folders.database}, schema {version}, {megabytes:.1f} MB")
    if lost_rows:
        yield Finding(
            "Store", Verdict.PROBLEM, "intake_log has lost rows; restore a backup, or `tidelamp erase`"
        )
    for aside in sorted(folders.data.glob(f"{folders.database.name}.ruined-*[0-9]")):
        advice = "pulses are intact; salvage it with sqlite3's .recover, or delete it"
        yield Finding("Store", Verdict.PROBLEM, f"a damaged store was set aside as {aside}; {advice}")


def _readings(folders: Folders) -> Iterator[Finding]:
    data = current_report(folders).data
    battery = data["battery"]
    if battery["present"] is False:
        yield Finding("Battery", Verdict.NOTE, "none found, so the timer drives the clock")
    else:
        unreadable = "its charge cannot be read; check that the system's own indicator shows it"
        yield _unless(
            unreadable if battery["percent"] is None else None, "Battery", f"read from {battery['source']}"
        )
    for name, belief in data["beliefs"].items():
        yield _sensor(f"Sensor for {QUANTITIES[name].title.lower()}", Health(belief["health"]), name)
    if workspace := data["workspace"]:
        yield Finding("Workspace", Verdict.OK if data["coherence"] else Verdict.NOTE, workspace["path"])
    told = (str(folders.settings_file), str(folders.database))
    for warning in data["warnings"]:
        if not any(path in warning for path in told):
            yield Finding("Warning", Verdict.PROBLEM, warning)


def _sensor(subject: str, health: Health, name: str) -> Finding:
    if health is Health.LIVE:
        return Finding(subject, Verdict.OK, "live")
    if health is Health.SILENT:
        return Finding(subject, Verdict.PROBLEM, "silent; check the device, or restart Tidelamp")
    remedies = {
        "workspace_activity": "nothing to watch; `tidelamp workspace add DIR` names a folder",
        "agent_activity": "no agent has been heard from",
    }
    absent = "absent: this machine or desktop has none" if health is Health.ABSENT else "not heard from yet"
    return Finding(subject, Verdict.NOTE, remedies.get(name, absent))


def _journals(folders: Folders) -> Iterator[Finding]:
    for workspace in Workspaces(folders).all():
        if problem := loss_problem(folders, workspace, time.time()):
            yield Finding("Journal", Verdict.PROBLEM, problem)


def _hooks(folders: Folders) -> Iterator[Finding]:
    for target, title in TARGETS.items():
        connected, problem = connection_state(target, folders)
        if connected or problem:
            yield _unless(problem, f"Hooks for {title}", "connected")
        else:
            yield Finding(
                f"Hooks for {title}", Verdict.NOTE, f"not connected; `tidelamp connect {target}` adds them"
            )
    if dropped := dropped_payloads(folders):
        cause = (
            "over 16 MB, not JSON, or pushed out of a full spool; check the hook commands, and run the tray"
        )
        yield Finding("Hooks", Verdict.PROBLEM, f"{count_of(dropped, 'payload')} dropped: {cause}")
