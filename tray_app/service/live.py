"""The one view, for commands and agents: asked of the running tray, or else sampled on the spot."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.activity.spool import has_waiting
from ...core.beliefs.moment import Timekeeper
from ...core.engine.report import Report
from ...core.features.catalogue import all_features, all_parts
from ...core.features.felt.atmospheres import ATMOSPHERE_KEY, picked_from
from ...core.features.pause.pause import Pause, save_pause
from ...core.formats.text import one_line
from ...core.formats.times import MINUTE
from ...core.store.database import Store
from ...core.system.files import change_stamp
from ...core.system.folders import Folders
from .client import ask, is_running, notify_tray

if TYPE_CHECKING:
    from ...core.engine.engine import Engine

_PATIENCE_SECONDS = 3  # a command cannot come back later for what is slow
_FOLLOW_PATIENCE_SECONDS = 60
_GLANCE_SECONDS, _GLANCES_BETWEEN_LOOKS = 0.5, 30


class Answer(NamedTuple):
    granted: bool
    reason: str


def current_report(folders: Folders, *, submenus: bool = True) -> Report:
    if reply := ask(folders, {"do": "status"}):
        if "brief" not in reply:
            reply["data"]["warnings"].append(
                "the tray is from before the upgrade; run `tidelamp` to replace it"
            )
        return Report.from_reply(reply)
    with read_only_engine(folders, submenus) as engine:
        return _look(engine, Timekeeper(), submenus)


def current_situation(folders: Folders) -> dict[str, Any]:
    if reply := ask(folders, {"do": "situation"}):
        return reply
    with read_only_engine(folders) as engine:
        engine.tick(Timekeeper().now())
        return engine.proposer.situation.to_json()


def follow_reports(folders: Folders) -> Iterator[Report]:
    """A report now, and another whenever something may have changed, whether or not a tray runs."""
    while True:
        seen = None
        while reply := ask(folders, {"do": "follow", "seen": seen}, _FOLLOW_PATIENCE_SECONDS):
            seen = reply["tick"]
            yield Report.from_reply(reply)
        with read_only_engine(folders) as engine:
            clock, stamp = Timekeeper(), _stored_stamp(folders)
            yield _look(engine, clock)
            while _wait_without_tray(folders, stamp):
                before, stamp = stamp, _stored_stamp(folders)
                engine.files_changed = before != stamp or has_waiting(folders)
                yield _look(engine, clock)


def offered_actions() -> dict[str, str]:
    """What an agent may ask for, and what each does."""
    from ...core.engine.alerts import Alert

    return {part.name: part.offer for part in all_parts() if isinstance(part, Alert) and part.offer}


def request_action(folders: Folders, name: str, by: str) -> Answer:
    if name not in (offered := offered_actions()):
        return Answer(False, f"there is no action '{one_line(name, 60)}'; ask for {' or '.join(offered)}")
    reply = ask(folders, {"do": "request", "action": name, "by": one_line(by, 60)})
    return Answer(reply["granted"], reply["reason"]) if reply else Answer(False, "the tray is not running")


def pick_atmosphere(folders: Folders, name: str) -> None:
    picked = picked_from(name)
    if ask(folders, {"do": "click", "action": ["atmosphere", name]}) is None:
        with Store(folders.database) as store:
            store.save_state(ATMOSPHERE_KEY, picked)
        notify_tray(folders)  # a tray may have started meanwhile


def pause(folders: Folders, minutes: float) -> None:
    if ask(folders, {"do": "click", "action": ["pause", str(minutes)]}) is None:
        with Store(folders.database) as store:
            save_pause(store, Pause.begun(minutes * MINUTE, Timekeeper().now()))
        notify_tray(folders)  # a tray may have started meanwhile


@contextmanager
def read_only_engine(folders: Folders, submenus: bool = True) -> "Generator[Engine]":
    """It decides nothing, and saves none of what it sees."""
    from ...core.engine.engine import Engine  # with a tray running, a command need not load it
    from .controls import Controls

    features = (each for each in all_features() if submenus or not each.only_for_submenus)
    engine = Engine(folders, [*features, Controls], patience_seconds=_PATIENCE_SECONDS)
    try:
        yield engine
    finally:
        engine.close()


def _look(engine: "Engine", clock: Timekeeper, submenus: bool = True) -> Report:
    from ...core.features.view import build_report

    engine.tick(clock.now())
    return build_report(engine.features, engine.snapshot, running=False, submenus=submenus)


def _stored_stamp(folders: Folders) -> object:
    """Whoever looks first takes the spool into the store, so the others must watch that as well."""
    return change_stamp(folders.database), change_stamp(folders.settings_file)


def _wait_without_tray(folders: Folders, stamp: object) -> bool:
    """Until the next look is due. False as soon as a tray has started."""
    for _ in range(_GLANCES_BETWEEN_LOOKS):
        time.sleep(_GLANCE_SECONDS)
        if is_running(folders):
            return False
        if has_waiting(folders) or _stored_stamp(folders) != stamp:
            break
    return True
