"""The page's data about the battery and the cycle."""

from itertools import pairwise

from ...core.features.battery.reading import State
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.cycle.colours import cycle_hex, icon_hex
from ...core.features.history.band import stripes
from ...core.features.history.battery_days import POINTS_FOR_A_RUNTIME, BatteryUse, by_day, by_month
from ...core.features.history.samples import SELECT_ROWS, Row, is_unbroken, thinned
from ...core.formats.times import DAY, MINUTE
from ...core.store.database import Store
from .packing import Json, packed_series

# Older readings are drawn more coarsely, which keeps the page small.
DETAIL_DAYS = 31
DETAIL_SECONDS = 2 * MINUTE

_ON_BATTERY, _CHARGING, _ON_MAINS, _UNKNOWN = "bcmu"
_STATE_LETTERS = {
    State.DISCHARGING.value: _ON_BATTERY,
    State.CHARGING.value: _CHARGING,
    State.FULL.value: _ON_MAINS,
    State.HOLDING.value: _ON_MAINS,
}


def battery_data(store: Store, now: int, latest: int) -> Json:
    battery = _battery_rows(store, latest)
    days = by_day(battery)
    beginnings = store.query(
        "SELECT time, cycle, driver FROM cycles WHERE time <= ? ORDER BY time, id", (latest,)
    )
    band = [(start, end - start, cycle) for start, end, cycle in stripes(beginnings, battery, now)]
    return {
        "pointsForARuntime": POINTS_FOR_A_RUNTIME,
        "colours": [{"chain": cycle_hex(cycle), "icon": icon_hex(cycle)} for cycle in range(CYCLE_COUNT)],
        "batteryDays": [_use(day) for day in days],
        "batteryMonths": [_use(month) for month in by_month(days)],
        "charge": packed_series(("percent", "state", "joined"), _charge(battery)),
        "band": packed_series(("seconds", "cycle"), band),
    }


def detail_from(store: Store, table: str, latest: int) -> float:
    """Counted back from the newest row, because an imported log may end long ago."""
    newest = store.query(f"SELECT max(time) FROM {table} WHERE time <= ?", (latest,))[0][0]
    return (newest or 0) - DETAIL_DAYS * DAY


def _battery_rows(store: Store, latest: int) -> list[Row]:
    recent = detail_from(store, "battery_samples", latest)
    older = thinned(store.stream(f"{SELECT_ROWS} WHERE time < ? ORDER BY time", (recent,)))
    newer = store.stream(f"{SELECT_ROWS} WHERE time BETWEEN ? AND ? ORDER BY time", (recent, latest))
    return [*older, *thinned(newer, DETAIL_SECONDS)]


def _charge(battery: list[Row]) -> list[tuple[object, ...]]:
    joined = [False, *(is_unbroken(*pair) for pair in pairwise(battery))]
    return [
        (time, round(percent, 1), _STATE_LETTERS.get(state, _UNKNOWN), int(is_joined))
        for (time, percent, state, _, _), is_joined in zip(battery, joined, strict=False)
    ]


def _use(use: BatteryUse) -> Json:
    return use._asdict() | {"hours_per_charge": use.hours_per_charge}
