"""One tick, in five steps: events, evidence, beliefs, notable events, the authority."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import cast

from ..beliefs.bus import Bus
from ..beliefs.event import INTROSPECTION, Event
from ..beliefs.moment import Moment
from ..beliefs.notable import NOTABLE, BeliefSet, NotableEvent
from ..beliefs.quantity import SLOW_PERIOD_SECONDS, Quantity
from ..formats.times import reread_time_zone
from ..situation.archive import load_situation, save_signals
from ..situation.signals import Signal
from ..store.database import BAD_DATA_ERRORS, Store
from ..store.schema import ENGINE_STATE
from ..store.settings import Settings
from ..store.settings_in_force import SettingsInForce
from ..system.folders import Folders
from .alerts import Addition, Alert, Condition, Hold, Quiet
from .authority import Authority, Decision
from .chronology import ACTED, BURST, DECIDED, FAILED, Chronology, ChronologyEntry
from .feature import Context, Feature, Tick, parts_of
from .proposals import Proposer
from .sampler import Sampler, file_watch
from .snapshot import Snapshot
from .storage import Storage

_WATCH_SECONDS = 2  # a flood of hooks must not become a flood of readings
_STORE_AWAITED = "the store is locked, so what was already said is not known yet"
_STILL_OWED = "It does not count as said, and is tried again for as long as it is true."


class Engine:
    """With `wake` it is the tray's, which decides and saves. Without, it only looks.

    It belongs to one thread. Others call `wake`, with the sensors to read, when there is news.
    A slow sensor or a locked store is waited for `patience_seconds`.
    """

    def __init__(
        self,
        folders: Folders,
        features: Sequence[type[Feature]],
        wake: Callable[[Collection[str]], None] | None = None,
        *,
        patience_seconds: float,
    ) -> None:
        self.files_changed = False  # set it when a command, a hook or a click has been at work
        self.settings_problems: Sequence[str] = ()
        self._acts = wake is not None
        wake = wake or (lambda _: None)
        self._bus = Bus()
        self._events = self._bus.subscribe(without=(NOTABLE, DECIDED))
        self._notable_events = self._bus.subscribe(BURST, topics=(NOTABLE,))
        self._beliefs = BeliefSet(parts_of(features, Quantity))
        self._holds = parts_of(features, Hold)
        self._additions = parts_of(features, Addition)
        subjects = [*parts_of(features, Alert), *self._holds]
        self.proposer = Proposer(parts_of(features, Condition), subjects)
        self._authority = Authority(subjects, self.proposer)
        self._quiet = parts_of(features, Quiet)
        self._storage = Storage(folders, patience_seconds, saves=self._acts)
        self._chronology = Chronology(self._bus, self._storage)
        self._settings = SettingsInForce(folders, lambda: parts_of(features, object))
        self._signals: list[Signal] = []  # not saved yet
        self._zone_read_at = self._watched_at = 0.0

        context = Context(
            folders, self._storage, lambda: self.snapshot, self._bus, self.notice, self._acts, wake
        )
        self.features = [feature(context) for feature in features]
        sensors = [sensor for feature in self.features for sensor in feature.sensors()]
        sensors.append(file_watch("settings", lambda: folders.settings_file))
        self.sampler = Sampler(sensors, self._bus, patience_seconds, lambda: wake(()))
        start = Moment(time.time(), time.time(), 0)
        quantities, beliefs = self._beliefs.quantities, self._beliefs.at(start)
        self.snapshot: Snapshot = Snapshot(start, Settings(), quantities, beliefs, self._states())

    def tick(self, now: Moment, *, running_actions: Iterable[str] = ()) -> list[Decision]:
        """It sets `snapshot`. The caller carries out the decisions that are granted."""
        settings, self.settings_problems = self._settings.at(now.wall)
        before, running = self.snapshot, frozenset(running_actions)
        files_changed, self.files_changed = self.files_changed or settings != before.settings, False
        self.snapshot = before._replace(moment=now, settings=settings, running_actions=running)
        self._follow_time_zone(now)
        self._read_store(now, files_changed, clock_was_set=now.clock_was_set_since(before.moment))

        self._watch_for_holds(now)
        self.sampler.sample(now, files_changed=files_changed)
        with self._bus.lock:  # a reading that came half-way would miss the features before that
            self._update_features(files_changed)
        for edge in (*self.proposer.edges(self.snapshot), *self._beliefs.edges(self.snapshot.beliefs)):
            self.notice(edge)
        decisions = self._decide()

        self._chronology.catch_up()
        if self._storage.save_is_due:
            self.save()
        problems = (*self.settings_problems, self._storage.problem, self._storage.notice)
        warnings = (*filter(None, problems), *(each for f in self.features for each in f.warnings))
        self.snapshot = self.snapshot._replace(holds=tuple(self._authority.holds.values()), warnings=warnings)
        return decisions

    def notice(self, event: NotableEvent) -> None:
        """The situation takes it in at this tick's end, or in the next."""
        self._bus.publish(Event(NOTABLE, INTROSPECTION, event, self.snapshot.moment))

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
            self._chronology.add(ChronologyEntry(self.snapshot.now, ACTED, owed.alert.name, text, causes))

    def failed(self, decision: Decision, text: str, cause: str) -> None:
        """Note that what was granted could not be carried out. Only its first failure is recorded."""
        if not decision.stops:
            self._authority.failed(decision, self.snapshot.moment)
        if not decision.is_retry:
            causes = (f"It failed because {cause}.", *([_STILL_OWED] if decision.owed else []))
            name = decision.subject.name
            self._chronology.add(ChronologyEntry(self.snapshot.now, FAILED, name, text, causes))

    def seconds_until_due(self) -> float | None:
        """Return how soon after the last tick a feature or an owed notification needs another."""
        waits = (
            each.seconds_until_due(self.snapshot.moment) for each in (*self.features, self._authority.outbox)
        )
        return min(filter(None, waits), default=None)

    def save(self) -> None:
        def write(store: Store) -> None:
            save_signals(store, self.proposer.situation, self._signals)
            saved = {"will": self._authority.saved(), **self._beliefs.saved()}
            store.save_state(
                ENGINE_STATE, saved | {k: v for f in self.features for k, v in f.save(store).items()}
            )

        if self._storage.save(write):
            self._signals.clear()

    def close(self) -> list[Decision]:
        """Save, and return the holds and notifications that the caller must end."""
        stopped = [self._announce(decision) for decision in self._authority.stop_all()]
        self._chronology.catch_up()
        self._storage.problem = None  # this is the last chance, so it is tried again at once
        self._read_store(self.snapshot.moment, files_changed=False, clock_was_set=False)
        self.save()
        self.sampler.close()
        self._storage.close()
        return stopped

    def _update_features(self, files_changed: bool) -> None:
        """What one feature publishes is evidence, or an event, for those after it."""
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
        notable_events = [cast(NotableEvent, event.value) for event in self._notable_events.take()[0]]
        intentions, signals = self.proposer.propose(notable_events)
        snapshot = self.snapshot = self.snapshot._replace(true_phrases=self.proposer.true_phrases())
        if not self._acts:
            return []
        self._signals = [*self._signals, *signals][-BURST:]
        reasons = (quiet.reason(snapshot) for quiet in self._quiet)
        quiet = _STORE_AWAITED if self._storage.awaited else next(filter(None, reasons), None)
        return [self._announce(each) for each in self._authority.weigh(intentions, snapshot, quiet)]

    def _announce(self, decision: Decision) -> Decision:
        subject, details, _ = decision.intention
        if decision.granted and not decision.stops and isinstance(subject, Alert) and subject.notice:
            notice = subject.notice(self.snapshot, details)
            for addition in self._additions:
                if addition.alert == subject.name:
                    notice = addition.added_to(notice, self.snapshot)
            decision = decision._replace(notice=notice)
        if not decision.is_retry:
            self._bus.publish(Event(DECIDED, INTROSPECTION, decision, self.snapshot.moment))
        return decision

    def _read_store(self, now: Moment, files_changed: bool, *, clock_was_set: bool) -> None:
        def read(store: Store) -> None:
            if not self._storage.restored:
                self._restore(store)
            if self._storage.others_have_written(store) or clock_was_set:
                for feature in self.features:
                    feature.load(store, now.wall)

        self._storage.begin_tick(now)
        if files_changed or clock_was_set or not (self._acts and self._storage.is_open):
            self._storage.use(read)

    def _restore(self, store: Store) -> None:
        """A part that is missing or damaged starts afresh, and leaves the others alone."""
        saved, self.proposer.situation = store.load_state(ENGINE_STATE), load_situation(store)
        self._signals.clear()
        with suppress(*BAD_DATA_ERRORS):
            self._authority.restore(saved["will"], self.snapshot.now)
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
        if now.steady - self._watched_at >= _WATCH_SECONDS:
            self._watched_at = now.steady
            self.sampler.read_soon(name for hold in self._holds for name in hold.watches(self.snapshot))

    def _follow_time_zone(self, now: Moment) -> None:
        if now.steady - self._zone_read_at >= SLOW_PERIOD_SECONDS:
            self._zone_read_at = now.steady
            reread_time_zone()
