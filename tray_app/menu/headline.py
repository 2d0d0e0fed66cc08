"""The top of the menu, in words that need no glossary."""

from ...core.agents.runs import Run, RunState
from ...core.battery.forecast import Forecast
from ...core.battery.reading import BatteryReading, State
from ...core.body.snapshot import Snapshot
from ...core.coherence.views import WorkspaceView
from ...core.text import count_of, one_line
from ...core.times import MINUTE, ago_in_words, local_clock, span_in_words
from .items import NAME_LENGTH, Item, joined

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
        last = "never" if view.last_pulse_at is None else ago_in_words(snapshot.now - view.last_pulse_at)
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


def time_in(minutes: float, now: float) -> str:
    """To the nearest five minutes, unless it is close: a forecast is no more exact than that."""
    step = (5 if minutes > 30 else 1) * MINUTE
    return local_clock(round((now + minutes * MINUTE) / step) * step, now)


def drain_in_words(forecast: Forecast) -> str:
    drain, usual = forecast.drain_percent_per_hour, forecast.usual_percent_per_hour
    if drain is None:
        return ""
    return f"{drain:.0f} %/h" + ("" if usual is None else f" (usually {usual:.0f})")


def _outlook(snapshot: Snapshot, battery: BatteryReading) -> list[str]:
    forecast, now = snapshot.forecast, snapshot.now
    lasts = (
        "" if forecast.minutes_left is None else f"lasts until about {time_in(forecast.minutes_left, now)}"
    )
    if snapshot.weak_charger or (battery.plugged and battery.state is State.DISCHARGING):
        return ["plugged in, but draining", lasts]
    if battery.state is State.DISCHARGING:
        return [lasts or "on battery, no forecast yet", drain_in_words(forecast)]
    if battery.state is State.CHARGING:
        limit, minutes = battery.charge_limit_percent, forecast.minutes_to_full
        goal = "at its limit" if limit and limit < 100 else "full"
        return ["charging", "" if minutes is None else f"{goal} by {time_in(minutes, now)}"]
    if battery.state is State.UNKNOWN:
        return ["plugged in" if battery.plugged else "state unknown"]
    return ["full" if battery.state is State.FULL else "plugged in, holding"]
