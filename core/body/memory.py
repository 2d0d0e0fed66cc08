"""Connects the body to the store, and lets it live on while the store is locked, full, ruined or too new."""

from collections.abc import Callable
from typing import TypeVar

from ..beliefs.bus import Bus
from ..errors import describe
from ..features.agents.intake import activities_after, drain, latest_activities
from ..features.agents.runs import load_runs
from ..features.battery.history import has_little_history, load_forecaster
from ..features.felt.atmospheres import ATMOSPHERES
from ..features.felt.felt import WorkDone
from ..features.felt.mood import first_day_of_window
from ..features.pause.pause import load_pause, save_pause
from ..features.reminders.scheduler import Scheduler
from ..folders import Folders
from ..situation.archive import load_situation, save_signals
from ..store.database import RuinedStoreError, Store, StoreError
from .body import Body
from .choices import ATMOSPHERE_KEY
from .records import Records

T = TypeVar("T")

BODY_KEY, SCHEDULER_KEY = "body", "scheduler"
_RECALLED_ACTIVITIES = 500


class Memory:
    def __init__(self, folders: Folders, patience_seconds: float) -> None:
        self.problem: str | None = None  # why the store cannot be used just now
        self.notice: str | None = None  # that a ruined one was set aside
        self.little_history = False
        self._folders = folders
        self._patience_seconds = patience_seconds
        self._store: Store | None = None
        self._last_activity = 0
        self._data_version = 0

    def recall(self, bus: Bus, scheduler: Scheduler, now: float) -> Body | None:
        """The body as it was last saved; `None` while the store cannot be read."""
        recalled: list[Body] = []

        def load(store: Store) -> None:
            body = Body(bus, load_situation(store))
            body.restore(store.load_state(BODY_KEY))
            body.pause = load_pause(store, now)
            picked = _saved(store, ATMOSPHERE_KEY, "")
            body.picked_atmosphere = picked if picked in ATMOSPHERES else None
            self._read_battery_history(store, body, now)
            scheduler.restore(_saved(store, SCHEDULER_KEY, dict[str, object]()))
            self._last_activity = 0
            self._read_activity(store, body, now)
            self._data_version = _data_version(store)
            recalled.append(body)

        self._attempt(load)
        return recalled[-1] if recalled else None

    def catch_up(self, body: Body, now: float, *, clock_was_set: bool = False) -> None:
        """Take in the spool, and whatever other processes have stored."""

        def update(store: Store) -> None:
            drain(self._folders, store, now, body.clock.cycle.hex)
            self._read_activity(store, body, now)
            before, self._data_version = self._data_version, _data_version(store)
            if clock_was_set or before != self._data_version:  # perhaps a battery log was imported
                self._read_battery_history(store, body, now)

        self._attempt(update)

    def save(self, body: Body, scheduler: Scheduler) -> None:
        def write(store: Store) -> None:
            with store.transaction():
                body.records.write(store)
                save_signals(store, body.will.situation, body.records.signals)
                store.save_state(BODY_KEY, body.saved())
                store.save_state(SCHEDULER_KEY, scheduler.saved())
                save_pause(store, body.pause)
                store.save_state(ATMOSPHERE_KEY, body.picked_atmosphere)
            body.records = Records()

        self._attempt(write)

    def thin_daily(self, now: float, detail_days: float) -> None:
        from ..features.history.retention import thin_if_due

        self._attempt(lambda store: thin_if_due(store, now, detail_days))

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None

    def _read_battery_history(self, store: Store, body: Body, now: float) -> None:
        body.use_forecaster(load_forecaster(store, now))
        self.little_history = has_little_history(store)

    def _read_activity(self, store: Store, body: Body, now: float) -> None:
        newest: int = store.query("SELECT MAX(id) FROM activity")[0][0] or 0
        if newest < self._last_activity:  # the store was begun afresh
            self._last_activity = 0
        if newest - self._last_activity > _RECALLED_ACTIVITIES:
            rows = latest_activities(store, _RECALLED_ACTIVITIES)
        else:
            rows = activities_after(store, self._last_activity)
        for self._last_activity, activity in rows:
            body.record(activity, now)
        body.runs = load_runs(store)
        days = store.query(
            "SELECT day, generative, consumptive FROM work_days WHERE day >= ?", (first_day_of_window(now),)
        )
        body.work = {day: WorkDone(generative, consumptive) for day, generative, consumptive in days}

    def _attempt(self, use: Callable[[Store], None]) -> None:
        try:
            if self._store is None:
                self._store = Store(self._folders.database, patience_seconds=self._patience_seconds)
            try:
                use(self._store)
            except RuinedStoreError:
                self._store.start_afresh()
                self._last_activity = 0
                use(self._store)
            self.notice = self._store.notice or self.notice
            self.problem = None
        except (StoreError, OSError) as error:
            self.problem = describe(error)
            self.close()  # the file may have been replaced, so the next attempt opens it anew


def _saved(store: Store, key: str, default: T) -> T:
    value = store.load_state(key)
    return value if isinstance(value, type(default)) else default


def _data_version(store: Store) -> int:
    """Changes whenever another connection commits."""
    return store.query("PRAGMA data_version")[0][0]
