"""The battery's past, in the store."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ...formats.times import HOUR
from ...store.database import Store
from .curve import TOP_PERCENT
from .forecast import Forecaster
from .reading import State
from .sample import Sample

UPOWER_FOLDER = Path("/var/lib/upower")

_HEARTBEAT_SECONDS = 270  # so that a longer gap than five minutes always means sleep
_JUMP_POINTS = 3
_PRIMING_ROWS = {State.DISCHARGING: 400, State.CHARGING: 40}  # some 25 hours on battery, and a charge
_DEEP_DISCHARGES = 5  # older ones than those rows, recalled for the curve
_DEEP_WITHIN_ROWS = 5000  # on battery: 300 hours, or 1,200 once thinned
_DEEP_SECONDS = 4 * HOUR
_DEEP_PERCENT = TOP_PERCENT - 10
_LITTLE_HISTORY_ROWS = 100  # about one discharge
_FIELDS = "time, percent, state, watts, full_wh"
_Row = tuple[int, float, str, float | None, float | None]


def worth_keeping(last_kept: Sample | None, sample: Sample) -> bool:
    """Each change of state, each point of movement, and a heartbeat. A flickering gauge adds nothing."""
    if last_kept is None or sample.state is not last_kept.state:
        return True
    change = sample.percent - last_kept.percent
    progress = {State.CHARGING: change, State.DISCHARGING: -change}.get(sample.state, 0)
    is_recent = 0 <= sample.time - last_kept.time < _HEARTBEAT_SECONDS
    return not is_recent or progress >= 1 or abs(change) >= _JUMP_POINTS


def record_samples(store: Store, samples: Iterable[Sample]) -> int:
    """Returns how many were new. Each second keeps its first sample."""
    rows = (
        (int(s.time), round(s.percent, 3), s.state.value, s.watts, s.full_wh, s.health_percent)
        for s in samples
    )
    with store.transaction() as connection:
        insert = (
            f"INSERT OR IGNORE INTO battery_samples ({_FIELDS}, health_percent) VALUES (?, ?, ?, ?, ?, ?)"
        )
        return connection.executemany(insert, rows).rowcount


def load_forecaster(store: Store, now: float, unwritten: Iterable[Sample] = ()) -> Forecaster:
    """A forecaster that has seen the latest stretches on battery, however long ago they were."""
    select, newest = f"SELECT {_FIELDS} FROM battery_samples WHERE time <= ?", "ORDER BY time DESC LIMIT ?"
    rows = set(store.query(f"{select} {newest}", (int(now), 1)))
    for state, limit in _PRIMING_ROWS.items():
        rows.update(store.query(f"{select} AND state = ? {newest}", (int(now), state.value, limit)))
    forecaster = Forecaster()
    primed_from = min((row[0] for row in rows if row[2] == State.DISCHARGING), default=0)
    for time, percent, _, watts, full_wh in _deep_discharges(store, primed_from):
        forecaster.recall(Sample(time, percent, State.DISCHARGING, watts, full_wh))
    states = {state.value: state for state in State}
    for time, percent, state, watts, full_wh in sorted(rows):
        forecaster.learn(Sample(time, percent, states.get(state, State.UNKNOWN), watts, full_wh))
    newest = max((row[0] for row in rows), default=0)
    for sample in unwritten:
        if newest + 1 <= sample.time <= now:
            forecaster.learn(sample)
    return forecaster


def _deep_discharges(store: Store, before: int) -> list[_Row]:
    """The last hours of the latest discharges that went low."""
    between = "FROM battery_samples WHERE state = 'discharging' AND time >= ? AND time < ?"
    latest_low = f"SELECT time {between} AND percent > 0 AND percent < ? ORDER BY time DESC LIMIT 1"
    oldest = store.query(
        f"SELECT time {between} ORDER BY time DESC LIMIT 1 OFFSET ?", (0, before, _DEEP_WITHIN_ROWS)
    )
    since = oldest[0][0] if oldest else 0
    rows: list[_Row] = []
    for _ in range(_DEEP_DISCHARGES):
        if not (low := store.query(latest_low, (since, before, _DEEP_PERCENT))):
            break
        end = low[0][0] + 1
        before = end - _DEEP_SECONDS
        rows[:0] = store.query(f"SELECT {_FIELDS} {between} ORDER BY time", (before, end))
    return rows


def has_little_history(store: Store) -> bool:
    """Too little time on battery to know the usual rate well."""
    enough = "SELECT 1 FROM battery_samples WHERE state = 'discharging' LIMIT 1 OFFSET ?"
    return not store.query(enough, (_LITTLE_HISTORY_ROWS,))


def find_upower_logs(folder: Path = UPOWER_FOLDER, supplies: str | None = None) -> list[Path]:
    """UPower's readable history of this machine's battery.

    With two packs there is none: UPower logs each alone, and neither log is the machine's charge.
    """
    from .linux import is_own_battery
    from .linux_supply import SUPPLIES, list_supplies

    batteries = [supply for supply in list_supplies(supplies or SUPPLIES) if is_own_battery(supply)]
    if len(batteries) != 1:
        return []
    model, serial = (_name_part(batteries[0].text(name)) for name in ("model_name", "serial_number"))
    own_name = f"{model}\\d*{serial}"  # between them stand the design watt-hours
    return [
        path
        for path in sorted(folder.glob("history-charge-*.dat"))
        if re.fullmatch(own_name, _name_part(path.stem.removeprefix("history-charge-"), shortest=1))
        and os.access(path, os.R_OK)
    ]


def _name_part(text: str, shortest: int = 3) -> str:
    """UPower leaves very short parts out of a file's name, and rewrites the punctuation of the rest."""
    return re.sub("[^A-Za-z0-9]", "", text) if len(text) >= shortest else ""
