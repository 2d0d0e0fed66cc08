"""The top of the menu, in words that need no glossary."""

from ...core.body.snapshot import Snapshot
from ...core.engine.menu import NAME_LENGTH, Item, joined
from ...core.features.agents.runs import Run, RunState
from ...core.features.battery.reading import BatteryReading, State
from ...core.features.battery.steady import SteadyForecast
from ...core.features.journal.views import WorkspaceView
from ...core.text import count_of, one_line
from ...core.times import ago_in_words, local_clock, span_in_words

_AGENT_ROWS = 3
_DOING = {
    RunState.WAITING: "is waiting for you",
    RunState.INTERRUPTED: "was interrupted",
    RunState.WORKING: "is working",
    RunState.IDLE: "is idle",
}


def headline(snapshot: Snapshot) -> list[Item]:
    busy = [run for run in snapshot.runs if run.state is not RunState.IDLE]
    rows = [Item(f"agent {n}", agent_line(run, snapshot.now)) for n, run in enumerate(busy[:_AGENT_ROWS])]
    if len(busy) > _AGENT_ROWS:
        rows.append(Item("more agents", f"and {count_of(len(busy) - _AGENT_ROWS, 'more agent')}"))
    rows.append(Item("charge", battery_line(snapshot)))
    if view := snapshot.workspace:
        no_pulse = "never" if view.available or view.workspace.private else "unknown"
        last = no_pulse if view.last_pulse_at is None else ago_in_words(snapshot.now - view.last_pulse_at)
        rows.append(Item("coherence", joined(workspace_line(view), f"last pulse {last}")))
    if snapshot.paused_until:
        until = local_clock(snapshot.paused_until, snapshot.now)
        rows.append(Item("paused", f"Notifications are paused until {until}"))
    return rows


def agent_line(run: Run, now: float) -> str:
    place = f" in {one_line(run.project, NAME_LENGTH)}" if run.project else ""
    title, span = one_line(run.title, NAME_LENGTH), span_in_words(now - run.since)
    if run.stuck and not run.needs_approval:
        return f"{title} seems stuck{place}: {one_line(run.stuck, 80)}"
    return f"{title} {_DOING[run.state]}{place} ({span})"


def workspace_line(view: WorkspaceView) -> str:
    name = one_line(view.workspace.name, NAME_LENGTH)
    if view.stalled:
        return joined(name, "unknown, its folder does not answer")
    if view.reading is None:
        return joined(name, "reading unknown" if view.available else "unknown, its folder is missing")
    partial = " (partial)" if view.partial else ""
    return joined(name, f"{view.reading.label} {view.reading.strength:.2f}{partial}")


def battery_line(snapshot: Snapshot) -> str:
    battery = snapshot.battery
    if battery and not battery.present:
        return "No battery"
    if battery is None or battery.percent is None:
        return "Battery charge unknown"
    return joined(
        f"{battery.percent:.0f}%", "critical" if snapshot.critical else "", *_outlook(snapshot, battery)
    )


def _drain_in_words(steady: SteadyForecast) -> str:
    drain, usual = steady.drain_percent_per_hour, steady.usual_percent_per_hour
    if drain is None:
        return ""
    return f"{drain:.0f} %/h" + ("" if usual is None else f" (usually {usual:.0f})")


def _outlook(snapshot: Snapshot, battery: BatteryReading) -> list[str]:
    steady, now = snapshot.steady, snapshot.now
    lasts = "" if steady.empty_at is None else f"lasts until about {local_clock(steady.empty_at, now)}"
    if snapshot.weak_charger or (battery.plugged and battery.state is State.DISCHARGING):
        return ["plugged in, but draining", lasts]
    if battery.state is State.DISCHARGING:
        return [lasts or "on battery, no forecast yet", _drain_in_words(steady)]
    if battery.state is State.CHARGING:
        limit, full_at = battery.charge_limit_percent, steady.full_at
        goal = "at its limit" if limit and limit < 100 else "full"
        return ["charging", "" if full_at is None else f"{goal} by {local_clock(full_at, now)}"]
    if battery.state is State.UNKNOWN:
        return ["plugged in" if battery.plugged else "state unknown"]
    return ["full" if battery.state is State.FULL else "plugged in, holding"]
