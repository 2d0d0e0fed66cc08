"""The one body, for commands and agents: asked of the running tray, or else sampled on the spot."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.activity.spool import has_waiting
from ...core.beliefs.moment import Timekeeper
from ...core.beliefs.quantities import BATTERY_PERIOD_SECONDS
from ...core.body.choices import ATMOSPHERE_KEY
from ...core.features.felt.atmospheres import picked_from
from ...core.features.pause.pause import Pause, save_pause
from ...core.features.reminders.schedules import Schedule, ScheduleFolder
from ...core.folders import Folders
from ...core.situation.plans import REQUESTABLE
from ...core.store.database import Store
from ...core.store.settings_file import require_settings
from ...core.text import one_line
from ...core.times import MINUTE
from ..report import Report
from .client import ask, is_running, ring

if TYPE_CHECKING:
    from ..onlooker import Onlooker

REQUESTABLE_ACTIONS = {name: description for name, (_, description) in REQUESTABLE.items()}
_FOLLOW_PATIENCE_SECONDS = 4 * BATTERY_PERIOD_SECONDS
_GLANCE_SECONDS = 0.5


class Decision(NamedTuple):
    granted: bool
    reason: str


def current_report(folders: Folders) -> Report:
    if reply := ask(folders, {"do": "status"}):
        return Report.from_reply(reply)
    with _onlooker(folders) as onlooker:
        return onlooker.look()


def current_situation(folders: Folders) -> dict[str, Any]:
    if reply := ask(folders, {"do": "situation"}):
        return reply
    with _onlooker(folders) as onlooker:
        onlooker.look()
        return onlooker.situation()


def follow_reports(folders: Folders) -> Iterator[Report]:
    """A report now, and another whenever something may have changed, whether or not a tray runs."""
    while True:
        seen = None
        while reply := ask(folders, {"do": "follow", "seen": seen}, _FOLLOW_PATIENCE_SECONDS):
            seen = reply["tick"]
            yield Report.from_reply(reply)
        with _onlooker(folders) as onlooker:
            yield onlooker.look()
            while _wait_without_tray(folders):
                yield onlooker.look()


def request_action(folders: Folders, name: str, by: str) -> Decision:
    if name not in REQUESTABLE:
        return Decision(
            False, f"there is no action '{one_line(name, 60)}'; ask for {' or '.join(REQUESTABLE)}"
        )
    reply = ask(folders, {"do": "request", "action": name, "by": one_line(by, 60)})
    return (
        Decision(reply["granted"], reply["reason"]) if reply else Decision(False, "the tray is not running")
    )


def pick_atmosphere(folders: Folders, name: str) -> None:
    picked = picked_from(name)
    if ask(folders, {"do": "click", "action": ["atmosphere", name]}) is None:
        with Store(folders.database) as store:
            store.save_state(ATMOSPHERE_KEY, picked)


def pause(folders: Folders, minutes: float) -> None:
    if ask(folders, {"do": "click", "action": ["pause", str(minutes)]}) is None:
        with Store(folders.database) as store:
            save_pause(store, Pause.begun(minutes * MINUTE, Timekeeper().now()))


def schedule_folder(folders: Folders) -> ScheduleFolder:
    return ScheduleFolder(folders, require_settings(folders.settings_file).schedules)


def add_reminder(folders: Folders, name: str, cron: str, text: str) -> None:
    schedule_folder(folders).add(Schedule(name, cron, text), time.time())
    ring(folders)


def _wait_without_tray(folders: Folders) -> bool:
    """Until the next look is due. False as soon as a tray has started."""
    for _ in range(int(BATTERY_PERIOD_SECONDS / _GLANCE_SECONDS)):
        time.sleep(_GLANCE_SECONDS)
        if is_running(folders):
            return False
        if has_waiting(folders):
            break
    return True


def _onlooker(folders: Folders) -> "Onlooker":
    from ..onlooker import Onlooker  # with a tray running, a command need not load the body

    return Onlooker(folders)
