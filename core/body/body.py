"""The body: events and the time go in; a snapshot, decisions and records come out. It touches no file."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from ..activity.kinds import Activity
from ..beliefs.belief import BeliefTrack
from ..beliefs.bus import Bus
from ..beliefs.event import INTROSPECTION, Event, EventKind
from ..beliefs.evidence import Health, as_evidence
from ..beliefs.moment import Moment
from ..beliefs.notable import BeliefEdges, NotableEvent
from ..beliefs.quantities import QUANTITIES, level_after
from ..features.agents.runs import Run, Runs
from ..features.battery import sensor as battery_sensor
from ..features.battery.episodes import Episodes
from ..features.battery.forecast import Forecast, Forecaster
from ..features.battery.history import worth_keeping
from ..features.battery.reading import BatteryReading
from ..features.battery.sample import Sample
from ..features.battery.steady import SteadyForecast
from ..features.cycle.awareness import Awareness
from ..features.cycle.live_clock import LiveClock
from ..features.felt.feeling import Feeling
from ..features.felt.felt import WorkDone
from ..features.journal.views import WorkspaceView
from ..features.pause.pause import Pause
from ..sensors import workspace as workspace_sensor
from ..situation import conditions
from ..situation.archive import HISTORY_LIMIT
from ..situation.authority import Decision
from ..situation.field import Situation
from ..situation.plans import APPROVAL_ASKED
from ..situation.will import Will
from ..store.database import DAMAGE
from ..store.settings import Settings
from ..times import MINUTE
from .records import NOTABLE, Entry, Records, entry_for
from .snapshot import Snapshot

_COHERENCE_SAMPLE_SECONDS = 15 * MINUTE
_PRESSURE = "pressure"


class Step(NamedTuple):
    snapshot: Snapshot
    decisions: list[Decision]


class Body:
    def __init__(self, bus: Bus, situation: Situation | None = None) -> None:
        # What the user chose and what the store knows, set from outside.
        self.settings = Settings()
        self.pause = Pause()
        self.picked_atmosphere: str | None = None
        self.runs = Runs()
        self.work: Mapping[str, WorkDone] = {}

        self.records = Records()
        self.clock = LiveClock()
        self.will = Will(situation or Situation(history_limit=HISTORY_LIMIT))
        self._bus = bus
        self._inbox = bus.subscribe()
        self._lost_events = 0
        self._tracks = {name: BeliefTrack(quantity) for name, quantity in QUANTITIES.items()}
        self._edges = BeliefEdges()
        self._feeling = Feeling()
        self._episodes = Episodes()
        self._approvals_noticed: list[list[str | float]] = []
        self._battery: BatteryReading | None = None
        self._forecaster = Forecaster()
        self._forecast = Forecast()
        self._steady = SteadyForecast()
        self._last_kept: Sample | None = None
        self._workspaces: tuple[WorkspaceView, ...] = ()
        self._coherence_sampled_at: dict[str, float] = {}
        self._agent_active_at: float | None = None
        self._started = False

    def record(self, activity: Activity, now: float) -> None:
        self.clock.record(activity, now)
        if activity.agent:
            self._agent_active_at = activity.time

    def use_forecaster(self, forecaster: Forecaster) -> None:
        """Use one that knows the store, once it has also seen the samples that are not written yet."""
        for sample in self.records.samples:
            forecaster.observe(sample)
        self._forecaster = forecaster

    def step(self, now: Moment, happenings: Iterable[NotableEvent] = (), *, hurried: bool = False) -> Step:
        self.pause = self.pause.at(now)
        if self._agent_active_at is not None:
            level = level_after("agent_activity", now.wall - self._agent_active_at)
            self._bus.publish(Event("agent_activity", "agents' hooks", level, now))
        topics = self._sense()
        beliefs = {name: track.at(now) for name, track in self._tracks.items()}
        battery = self._battery
        if beliefs["charge"].health is Health.SILENT and battery and battery.percent is not None:
            battery = None
        forecast = self._forecast if battery else Forecast()
        awareness = self._turn_clock(now, battery, fresh=battery_sensor.READING in topics)

        runs = self.runs.at(now.wall)
        felt = self._feeling.feel(now, beliefs, runs, self.work)
        if hurried:  # the tightest resource may be one that was not read
            felt = felt._replace(pressure=None, barometer=None)
        if felt.pressure:
            self._bus.publish(Event(_PRESSURE, INTROSPECTION, felt.pressure.level, now))

        facts = conditions.Facts(
            now.wall, beliefs, forecast, self.settings, self._episodes, self.pause.ends, now.steady
        )
        edges, signals, decisions = self.will.deliberate(facts, [*happenings, *self._new_approvals(runs)])
        edges += self._edges.notice(beliefs) + self._feeling.notice_marks(felt.pressure)
        self.records.signals.extend(signals)
        self.records.chronology.extend(Entry(now.wall, NOTABLE, e.name, e.text, e.causes) for e in edges)
        self.records.chronology.extend(entry_for(decision, now.wall) for decision in decisions)

        truth = self.will.situation.truth
        draining = truth(conditions.DRAINING) == "Y"
        snapshot = Snapshot(
            now=now.wall,
            settings=self.settings,
            battery=battery,
            forecast=forecast,
            steady=self._steady if battery else SteadyForecast(),
            awareness=awareness,
            driver=self.clock.driver,
            beliefs=beliefs,
            workspaces=self._workspaces,
            runs=runs,
            felt=felt._replace(picked_atmosphere=self.picked_atmosphere),
            critical=draining and truth(conditions.CRITICAL) == "Y",
            weak_charger=truth(conditions.WEAK_CHARGER) == "Y",
            paused_until=self.pause.ends or None,
            lost_events=self._lost_events,
        )
        return Step(snapshot, decisions)

    def saved(self) -> dict[str, object]:
        return {
            "clock": self.clock.saved(),
            "will": self.will.saved(),
            "feeling": self._feeling.saved(),
            "edges": self._edges.saved(),
            "episodes": self._episodes._asdict(),
            "approvals": self._approvals_noticed,
            "tracks": {name: track.saved() for name, track in self._tracks.items()},
        }

    def restore(self, saved: Any) -> None:
        """A part that is missing or damaged starts afresh, and leaves the others alone."""
        parts = {"clock": self.clock, "will": self.will, "feeling": self._feeling, "edges": self._edges}
        for name, part in parts.items():
            with suppress(*DAMAGE):
                part.restore(saved[name])
        for name, track in self._tracks.items():
            with suppress(*DAMAGE):
                track.restore(saved["tracks"][name])
        with suppress(*DAMAGE):
            self._episodes, self._approvals_noticed = (
                Episodes(**saved["episodes"]),
                [*map(list, saved["approvals"])],
            )

    def _sense(self) -> set[str]:
        """Take in the waiting events, and return their topics."""
        events, lost = self._inbox.take()
        self._lost_events += lost
        for event in events:
            if event.topic in self._tracks:
                if evidence := as_evidence(event):
                    self._tracks[event.topic].absorb(evidence, turning_point=event.kind is EventKind.EDGE)
            elif event.topic == battery_sensor.READING:
                self._take_battery(cast(BatteryReading, event.value), event.at.wall)
            elif event.topic == workspace_sensor.VIEWS:
                self._take_workspaces(cast("tuple[WorkspaceView, ...]", event.value), event.at.wall)
            elif event.topic == _PRESSURE:
                self._feeling.follow_pressure(cast(float, event.value), event.at)
        return {event.topic for event in events}

    def _take_battery(self, reading: BatteryReading, now: float) -> None:
        self._battery = reading
        sample = Sample.from_reading(reading, now)
        self._forecast = self._forecaster.observe(sample) if sample else Forecast()
        self._steady = self._steady.after(self._forecast, now)
        if sample:
            self._episodes = self._episodes.after(sample.percent, bool(reading.plugged))
            if worth_keeping(self._last_kept, sample):
                self._last_kept = sample
                self.records.samples.append(sample)

    def _take_workspaces(self, views: tuple[WorkspaceView, ...], now: float) -> None:
        self._workspaces = views
        for view in views:
            path = str(view.workspace.path).encode("utf-8", "replace").decode()
            due = not 0 <= now - self._coherence_sampled_at.get(path, 0) < _COHERENCE_SAMPLE_SECONDS
            if view.reading and due:
                self._coherence_sampled_at[path] = now
                self.records.coherence.append((int(now), path, view.reading.strength, view.reading.label))

    def _turn_clock(self, now: Moment, battery: BatteryReading | None, *, fresh: bool) -> Awareness:
        awareness = self.clock.tick(now, battery, fresh=fresh)
        self.records.finished_cycles.extend((now.wall, finished) for finished in awareness.finished)
        if awareness.finished or not self._started:
            cycle = awareness.cycle
            self.records.cycles.append((int(now.wall), cycle.lap, cycle.cycle_id, self.clock.driver))
        self._started = True
        return awareness

    def _new_approvals(self, runs: Sequence[Run]) -> list[NotableEvent]:
        asking = [([run.agent, run.session, run.since], run) for run in runs if run.needs_approval]
        # A wrong clock hides a run for a while; its question is not new when it shows again.
        hidden = self.runs.sessions.keys() - {(run.agent, run.session) for run in runs}
        before = self._approvals_noticed
        self._approvals_noticed = [key for key in before if tuple(key[:2]) in hidden]
        self._approvals_noticed += [key for key, _ in asking]
        return [
            NotableEvent(
                APPROVAL_ASKED,
                f"{run.title}'s hook reported that it needs approval in {run.project}.",
                (run.title, run.project),
            )
            for key, run in asking
            if key not in before
        ]
