"""The battery's past, in the store."""

from collections.abc import Iterable

from ..store.database import Store
from .forecast import Forecaster, Sample
from .reading import State


def worth_keeping(last_kept: Sample | None, sample: Sample) -> bool:
    return (
        last_kept is None
        or sample.state is not last_kept.state
        or not 0 <= sample.time - last_kept.time < 280
        or abs(sample.percent - last_kept.percent) >= 1
    )


def record_samples(store: Store, samples: Iterable[Sample]) -> None:
    with store.transaction() as connection:
        connection.executemany(
            "INSERT OR IGNORE INTO battery_samples VALUES (?, ?, ?, ?, ?, ?)",
            ((int(s.time), *s[1:6]) for s in samples),
        )


def load_forecaster(store: Store, now: float) -> Forecaster:
    forecaster = Forecaster()
    for time, percent, state, watts, full_wh in reversed(
        store.query(
            "SELECT time, percent, state, watts, full_wh FROM battery_samples WHERE time <= ? ORDER BY time DESC LIMIT 300",
            (now,),
        )
    ):
        forecaster.observe(Sample(time, percent, State(state), watts, full_wh))
    return forecaster
