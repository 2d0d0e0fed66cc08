"""What the page's scripts are given. Long series go as columns, with each time as a step from the last."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from ...core.activity.kinds import Kind, Outcome, Work
from ...core.features.agents.catalogue import agent_title
from ...core.features.battery.reading import State
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.cycle.colours import cycle_hex, icon_hex
from ...core.features.history.band import stripes
from ...core.features.history.battery_days import POINTS_FOR_A_RUNTIME, BatteryUse, by_day, by_month
from ...core.features.history.journals import FiledPulse, Journals
from ...core.features.history.retention import SNAPSHOT_SECONDS
from ...core.features.history.samples import SELECT_ROWS, Row, is_unbroken, thinned
from ...core.features.journal.settings import Thresholds
from ...core.store.database import Store
from ...core.times import DAY, MINUTE, local_day

# Bounds that keep the page small and quick, whatever the store and the journals hold.
DETAIL_DAYS = 31
DETAIL_SECONDS = 2 * MINUTE
MAX_PULSES = 20_000
MAX_NOTE_BYTES = 1_500_000

_ON_BATTERY, _CHARGING, _ON_MAINS, _UNKNOWN = "bcmu"
_STATE_LETTERS = {
    State.DISCHARGING.value: _ON_BATTERY,
    State.CHARGING.value: _CHARGING,
    State.FULL.value: _ON_MAINS,
    State.HOLDING.value: _ON_MAINS,
}
_ACTIVITY_BY_QUARTER_HOUR = f"""
    SELECT CAST(time AS INTEGER) / 900 * 900 AS quarter, agent, project,
        sum(work = '{Work.GENERATIVE}' AND outcome = '{Outcome.OK}'),
        sum(work = '{Work.CONSUMPTIVE}' AND outcome = '{Outcome.OK}'),
        sum(kind = '{Kind.TOOL}'), sum(kind = '{Kind.TOOL}' AND outcome = '{Outcome.FAILED}'),
        sum(kind = '{Kind.COMMIT}')
    FROM activity WHERE kind IN ('{Kind.TOOL}', '{Kind.COMMIT}') AND time BETWEEN ? AND ?
    GROUP BY 1, 2, 3 ORDER BY 1"""
_COUNTERS = ("generative", "consumptive", "tool_calls", "failures", "commits")

Json = dict[str, Any]


def page_data(store: Store, journals: Journals, thresholds: Thresholds, now: int) -> Json:
    latest = now + DAY  # rows dated later were written under a wrong clock, and would stretch every chart
    battery = _battery_rows(store, latest)
    days = by_day(battery)
    beginnings = store.query(
        "SELECT time, cycle, driver FROM cycles WHERE time <= ? ORDER BY time, id", (latest,)
    )
    band = [(start, end - start, cycle) for start, end, cycle in stripes(beginnings, battery, now)]
    work_days = store.query(
        f"SELECT day, {', '.join(_COUNTERS)} FROM work_days WHERE day <= ? ORDER BY day", (local_day(latest),)
    )
    quarters = store.query(_ACTIVITY_BY_QUARTER_HOUR, (_detail_from(store, "activity", latest), latest))
    activity = [(time, agent_title(agent), *rest) for time, agent, *rest in quarters]
    return {
        "now": now,
        "thresholds": thresholds,
        "pointsForARuntime": POINTS_FOR_A_RUNTIME,
        "workspaceNames": {str(workspace.path): workspace.name for workspace in journals.workspaces},
        "colours": [{"chain": cycle_hex(cycle), "icon": icon_hex(cycle)} for cycle in range(CYCLE_COUNT)],
        "batteryDays": [_use(day) for day in days],
        "batteryMonths": [_use(month) for month in by_month(days)],
        "workDays": [dict(zip(("period", *_COUNTERS), row, strict=True)) for row in work_days],
        "charge": _series(("percent", "state", "joined"), _charge(battery)),
        "band": _series(("seconds", "cycle"), band),
        "snapshots": _series(("workspace", "strength", "label"), _snapshots(store, latest)),
        "activity": _series(("agent", "project", *_COUNTERS), activity),
        **_pulses(journals.pulses()),
    }


def _detail_from(store: Store, table: str, latest: int) -> float:
    """Counted back from the newest row, because an imported log may end long ago."""
    newest = store.query(f"SELECT max(time) FROM {table} WHERE time <= ?", (latest,))[0][0]
    return (newest or 0) - DETAIL_DAYS * DAY


def _battery_rows(store: Store, latest: int) -> list[Row]:
    recent = _detail_from(store, "battery_samples", latest)
    older = thinned(store.stream(f"{SELECT_ROWS} WHERE time < ? ORDER BY time", (recent,)))
    newer = store.stream(f"{SELECT_ROWS} WHERE time BETWEEN ? AND ? ORDER BY time", (recent, latest))
    return [*older, *thinned(newer, DETAIL_SECONDS)]


def _charge(battery: list[Row]) -> list[tuple[object, ...]]:
    joined = [False, *(is_unbroken(*pair) for pair in pairwise(battery))]
    return [
        (time, round(percent, 1), _STATE_LETTERS.get(state, _UNKNOWN), int(is_joined))
        for (time, percent, state, _, _), is_joined in zip(battery, joined, strict=False)
    ]


def _snapshots(store: Store, latest: int) -> list[Any]:
    """The first of each stretch, as it was taken: snapshots are never averaged."""
    return store.query(
        """SELECT min(time), workspace, round(strength, 3), label FROM coherence_samples WHERE time <= ?
        GROUP BY workspace, time - time % (CASE WHEN time < ? THEN ? ELSE ? END) ORDER BY 1""",
        (latest, _detail_from(store, "coherence_samples", latest), SNAPSHOT_SECONDS, 15 * MINUTE),
    )


def _use(use: BatteryUse) -> Json:
    return use._asdict() | {"hours_per_charge": use.hours_per_charge}


def _pulses(pulses: Iterable[FiledPulse]) -> Json:
    newest: list[tuple[float, int, FiledPulse]] = []
    total = 0
    for total, filed in enumerate(pulses, 1):
        add = heapq.heappush if len(newest) < MAX_PULSES else heapq.heappushpop
        add(newest, (filed.pulse.time, total, filed))
    rows: list[tuple[object, ...]] = []
    room = MAX_NOTE_BYTES
    for time, _, (workspace, pulse) in sorted(newest, reverse=True):
        if (room := room - len(pulse.note.encode(errors="replace"))) < 0:
            break
        rows.append((int(time), workspace, pulse.strength, pulse.label, pulse.note))
    return {
        "pulses": _series(("workspace", "strength", "label", "note"), rows[::-1]),
        "pulsesLeftOut": total - len(rows),
    }


def _series(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Json:
    """`rows`, which begin with a time, in the form that `unpack` in series.js reads."""
    steps = [later - earlier for earlier, later in pairwise([0, *(row[0] for row in rows)])]
    columns = {name: _column([row[index] for row in rows]) for index, name in enumerate(names, 1)}
    return {"steps": steps, "columns": columns}


def _column(values: list[Any]) -> Json:
    """Each distinct value once, and for each row its place among them."""
    places: dict[object, int] = {}
    return {"places": [places.setdefault(value, len(places)) for value in values], "values": list(places)}
