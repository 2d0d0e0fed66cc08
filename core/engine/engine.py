"""Runs one tick in five steps: events, evidence, beliefs, notable events and decisions."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from ..beliefs.event import Bus, Event
from ..beliefs.moment import Moment
from ..beliefs.notable import NOTABLE, BeliefSet, NotableEvent
from ..beliefs.quantity import Quantity
from ..formats.times import reread_time_zone
from ..situation.archive import load_situation, save_signals
from ..situation.field import Signal
from ..store.database import BAD_DATA_ERRORS, Store
from ..store.schema import ENGINE_STATE
from ..store.settings import Settings
from ..store.settings_file import SettingsInForce
from ..system.folders import Folders
from .alerts import Addition, Alert, Condition, Hold, Quiet
from .authority import Authority, Decision
from .chronology import ACTED, FAILED, ChronologyEntry, entry_for, write_entry
from .feature import Context, Feature, Tick, parts_of
from .proposals import Proposer
from .sampler import Sampler, file_watch
from .snapshot import Snapshot
from .storage import Storage

_MOST_EVENTS = 4096  # room for every reminder coming due at once
_WATCH_SECONDS = 2  # a flood of hooks must not become a flood of readings
_AUTHORITY_KEY = "will"  # the name under which the authority's state has always been stored
_STORE_AWAITED = "the store is locked, so what was already said is not known yet"
_STILL_OWED = "It does not count as said, and is tried again for as long as it is true."


class Engine:
    """Runs the features. Given `wake`, as in the tray, it also decides and saves.

    It belongs to one thread. Other threads call `wake`, with the sensors to read, when there is news.
    A slow sensor or a locked store is waited for `patience_seconds`. A command that runs only some features
    names those that are `shown`, and gives `all_parts`, against which the settings are checked.
    """

    def __init__(
        self,
        folders: Folders,
        features: Sequence[type[Feature]],
        wake: Callable[[Collection[str]], None] | None = None,
        *,
        patience_seconds: float,
        shown: Collection[str] = (),
        all_parts: Callable[[], Sequence[object]] | None = None,
    ) -> None:
        self.files_changed = False  # set it when a command, a hook or a click has been at work
        self.settings_problems: Sequence[str] = ()
        self._is_tray = wake is not None
        wake = wake or (lambda _: None)
        self._bus = Bus()
        self._events = self._bus.subscribe()
        self._notable_events: deque[NotableEvent] = deque(maxlen=_MOST_EVENTS)
        self._beliefs = BeliefSet(parts_of(features, Quantity))
        self._holds = parts_of(features, Hold)
        self._additions = parts_of(features, Addition)
        subjects = [*parts_of(features, Alert), *self._holds]
        self.proposer = Proposer(parts_of(features, Condition), subjects)
        self._authority = Authority(subjects, self.proposer)
        self._quiet = parts_of(features, Quiet)
        self._storage = Storage(folders, patience_seconds, saves=self._is_tray)
        self._settings = SettingsInForce(folders, all_parts or partial(parts_of, features, object))
        self._signals: deque[Signal] = deque(maxlen=_MOST_EVENTS)  # not saved yet
        self._done_before_restore: set[str] = set()
        self._watched_at = 0.0

        context = Context(
            folders, self._storage, lambda: self.snapshot, self._bus, self.notice, self._is_tray, wake, shown
        )
        self.features = [feature(context) for feature in features]
        sensors = [sensor for feature in self.features for sensor in feature.sensors()]
        sensors.append(file_watch("settings", cache(lambda: folders.settings_file)))
        self.sampler = Sampler(sensors, self._bus, patience_seconds, lambda: wake(()))
        start = Moment(time.time(), time.time(), 0)
        quantities, beliefs = self._beliefs.quantities, self._beliefs.at(start)
        self.snapshot: Snapshot = Snapshot(start, Settings(), quantities, beliefs, self._states())

    def tick(self, now: Moment, *, running_actions: Iterable[str] = ()) -> list[Decision]:
        """Update `snapshot`, and return the new decisions. The caller carries out those that are granted."""
        settings, self.settings_problems = self._settings.at(now.wall)
        before, running = self.snapshot, frozenset(running_actions)
        files_changed, self.files_changed = self.files_changed or settings != before.settings, False
        self.snapshot = before._replace(moment=now, settings=settings, running_actions=running)
        reread_time_zone()
        self._read_store(now, files_changed, clock_was_set=now.clock_was_set_since(before.moment))

        self._watch_for_holds(now)
        self.sampler.sample(now, files_changed=files_changed)
        with self._bus.lock:  # a late reading waits for the next tick, so that every feature sees it
            self._update_features(files_changed)
        for edge in (*self.proposer.edges(self.snapshot), *self._beliefs.edges(self.snapshot.beliefs)):
            self.notice(edge)
        decisions = self._decide()

        if self._storage.save_is_due:
            self.save()
        problems = (*self.settings_problems, self._storage.problem, self._storage.notice)
        places = {each: feature.warns_under for feature in self.features for each in feature.warnings}
        holds, warnings = tuple(self._authority.holds.values()), (*filter(None, problems), *places)
        self.snapshot = self.snapshot._replace(holds=holds, warnings=warnings, warning_places=places)
        return decisions

    def notice(self, event: NotableEvent) -> None:
        """Report a notable event. The situation takes it in at the end of this tick, or in the next."""
        self._notable_events.append(event)

    def shown(self, decision: Decision) -> None:
        """Note that the desktop took the notification of that decision."""
        owed, notice = decision.owed, decision.notice
        assert owed and notice
        self._authority.shown(owed, self.snapshot)
        self._storage.save_soon()
        for feature in self.features:
            feature.shown(owed.alert, owed.details)
        if decision.is_retry:
            causes = (f"The desktop took it at try {owed.failures + 1}.",)
            text = f"Showed “{notice.title}”."
            self._record(ChronologyEntry(self.snapshot.now, ACTED, owed.alert.name, text, causes))

    def failed(self, decision: Decision, text: str, cause: str) -> None:
        """Note that what was granted could not be carried out. Only its first failure is recorded."""
        if not decision.stops:
            self._authority.failed(decision, self.snapshot.moment)
        if not decision.is_retry:
            causes = (f"It failed because {cause}.", *([_STILL_OWED] if decision.owed else []))
            name = decision.subject.name
            self._record(ChronologyEntry(self.snapshot.now, FAILED, name, text, causes))

    def seconds_until_due(self) -> float | None:
        """Return how soon after the last tick a feature or an owed notification needs another."""
        waits = (each.seconds_until_due(self.snapshot.moment) for each in (*self.features, self._authority))
        return min(filter(None, waits), default=None)

    def save(self) -> None:
        """Write the state of the engine and of every feature, unless the store cannot be used."""

        def write(store: Store) -> None:
            save_signals(store, self.proposer.situation, self._signals)
            saved = {_AUTHORITY_KEY: self._authority.saved(), **self._beliefs.saved()}
            for feature in self.features:
                saved |= feature.save(store)
            store.save_state(ENGINE_STATE, saved)

        if self._storage.save(write):
            self._signals.clear()

    def close(self) -> list[Decision]:
        """Save, and return the holds and notifications that the caller must end."""
        stopped = [self._announce(decision) for decision in self._authority.stop_all()]
        self._storage.problem = None  # this is the last chance, so it is tried again at once
        self._read_store(self.snapshot.moment, files_changed=False, clock_was_set=False)
        self.save()
        self.sampler.close()
        self._storage.close()
        return stopped

    def _update_features(self, files_changed: bool) -> None:
        """Update the features in order. Each sees the state and the events of those before it."""
        by_topic: dict[str, list[Event]] = {}
        now, states = self.snapshot.moment, self._states()
        tick = Tick(self.snapshot._replace(states=states), by_topic, files_changed)
        for number, feature in enumerate(self.features):
            events, lost = self._events.take()
            for event in events:
                by_topic.setdefault(event.topic, []).append(event)
            if self._beliefs.absorb(events) or lost or number == 0:
                lost += tick.snapshot.lost_events
                snapshot = tick.snapshot._replace(beliefs=self._beliefs.at(now), lost_events=lost)
                tick = tick._replace(snapshot=snapshot)
            feature.update(tick)
            states[type(feature.state)] = feature.state
        self.snapshot = tick.snapshot

    def _decide(self) -> list[Decision]:
        """Take the notable events into the situation. In the tray, also decide what its rules propose."""
        notable_events = [self._notable_events.popleft() for _ in range(len(self._notable_events))]
        intentions, signals = self.proposer.propose(notable_events)
        snapshot = self.snapshot = self.snapshot._replace(true_phrases=self.proposer.true_phrases())
        if not self._is_tray:
            return []
        for event in notable_events:
            if event.text:
                self._record(ChronologyEntry(snapshot.now, NOTABLE, event.name, event.text, event.causes))
        # Until the store was read, episodes were counted from zero. Alerts done by then get the right number.
        self._authority.note_done(self._done_before_restore, snapshot)
        self._done_before_restore.clear()
        self._signals += signals
        reasons = (quiet.reason(snapshot) for quiet in self._quiet)
        quiet = _STORE_AWAITED if self._storage.awaited else next(filter(None, reasons), None)
        return [self._announce(each) for each in self._authority.decide(intentions, snapshot, quiet)]

    def _announce(self, decision: Decision) -> Decision:
        """Give a granted alert its notice, and record the decision in the chronology."""
        subject = decision.subject
        if decision.granted and not decision.stops and isinstance(subject, Alert) and subject.notice:
            notice = subject.notice(self.snapshot, decision.intention.details)
            for addition in self._additions:
                if addition.alert == subject.name:
                    notice = addition.added_to(notice, self.snapshot)
            decision = decision._replace(notice=notice)
        if not decision.is_retry:
            self._record(entry_for(decision, self.snapshot.now))
        return decision

    def _record(self, entry: ChronologyEntry) -> None:
        self._storage.write_later(partial(write_entry, entry))
        if entry.kind != NOTABLE:
            self._storage.save_soon()

    def _read_store(self, now: Moment, files_changed: bool, *, clock_was_set: bool) -> None:
        """Let the features read the store, if it may have changed."""

        def read(store: Store) -> None:
            if not self._storage.restored:
                self._restore(store)
            if self._storage.others_have_written(store) or clock_was_set:
                for feature in self.features:
                    feature.load(store, now.wall)

        self._storage.begin_tick(now)
        if files_changed or clock_was_set or not (self._is_tray and self._storage.is_open):
            self._storage.use(read)

    def _restore(self, store: Store) -> None:
        """Read what the last run saved. A part that is missing or damaged starts afresh on its own."""
        saved, self.proposer.situation = store.load_state(ENGINE_STATE), load_situation(store)
        self._signals.clear()
        with suppress(*BAD_DATA_ERRORS):
            self._done_before_restore = self._authority.restore(saved[_AUTHORITY_KEY], self.snapshot.now)
        with suppress(*BAD_DATA_ERRORS):
            self._beliefs.restore(saved)
        for feature in self.features:
            with suppress(*BAD_DATA_ERRORS):
                feature.restore(store, saved)
        self._storage.restored = True
        self.sampler.read_soon(sensor.name for sensor in self.sampler.sensors)

    def _states(self) -> dict[type, object]:
        return {type(feature.state): feature.state for feature in self.features}

    def _watch_for_holds(self, now: Moment) -> None:
        """Have the sensors read that a hold depends on, whether they are due or not."""
        if now.steady - self._watched_at >= _WATCH_SECONDS:
            self._watched_at = now.steady
            self.sampler.read_soon(name for hold in self._holds for name in hold.watches(self.snapshot))
