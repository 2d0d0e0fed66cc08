"""Keeps the store small. Pulses are in the journals, which nothing here touches."""

from ...formats.times import HOUR, local_day
from ...store.database import Store
from ..agents.project_days import ensure_table
from .age import hours_in_use, surely_older_than
from .samples import SELECT_ROWS, Row, thinned

SNAPSHOT_SECONDS = 4 * HOUR  # an old workspace reading is kept for each such stretch
CHRONOLOGY_DAYS = 365

# However busy the days were, these keep the store under 50 MB.
MAX_ROWS = {"activity": 100_000, "intake_log": 240_000, "cycles": 100_000, "chronology": 10_000}

_KEYS = {"intake_log": "group_id"}  # only whole groups go, so that the ledger stays balanced
_THINNED_KEY = "thinned_on"
_PROGRESS_KEY = "thinned_battery"
_BATCH_ROWS = 4000
_BATCHES_PER_CALL = 150  # the rest of a huge import waits for the next call
_SPARE_BYTES = 8 * 1024 * 1024


def thin_if_due(store: Store, now: float, detail_days: float) -> None:
    if store.load_state(_THINNED_KEY) != local_day(now):
        thin_history(store, now, detail_days)
        store.save_state(_THINNED_KEY, local_day(now))


def thin_history(store: Store, now: float, detail_days: float) -> None:
    """Thin or drop what is older than `detail_days`. Daily totals stay for ever."""
    ensure_table(store)  # while the activities that fill it are still there
    hours = hours_in_use(store, now)
    before = int(surely_older_than(detail_days, hours, now))
    _thin_battery(store, before)
    store.query(
        """DELETE FROM coherence_samples AS this WHERE time < ?1 AND EXISTS (
            SELECT 1 FROM coherence_samples WHERE workspace = this.workspace
            AND time < this.time AND time >= this.time / ?2 * ?2)""",
        (before, SNAPSHOT_SECONDS),
    )
    for table, days in (("activity", 0), ("intake_log", 0), ("chronology", CHRONOLOGY_DAYS)):
        drop_older(store, table, int(surely_older_than(max(detail_days, days), hours, now)), now)
    for table, most in MAX_ROWS.items():
        key = _KEYS.get(table, "id")
        newest_spare = f"SELECT {key} FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET ?"
        store.query(f"DELETE FROM {table} WHERE {key} <= ({newest_spare})", (most,))
    _give_back_space(store)


def battery_thinned_until(store: Store) -> int:
    """Return the time up to which battery readings have been thinned, or 0."""
    return (store.load_state(_PROGRESS_KEY) or (0, 0))[0]


def drop_older(store: Store, table: str, before: float, now: float) -> None:
    """A row that was written after a recent one is recent too, whatever its date."""
    key = _KEYS.get(table, "id")
    first_recent = f"SELECT min(rowid) FROM {table} WHERE time BETWEEN ?1 AND ?2"
    store.query(
        f"DELETE FROM {table} WHERE time < ?1 AND coalesce({key} < ({first_recent}), TRUE)", (before, now)
    )


def _thin_battery(store: Store, before: int) -> None:
    """Carry on from the last call, unless an import has since added older rows."""
    start, counted = store.load_state(_PROGRESS_KEY) or (0, 0)
    if start > before or _rows_before(store, start) != counted:
        start = 0
    for _ in range(_BATCHES_PER_CALL):
        with store.transaction() as connection:
            rows: list[Row] = store.query(
                f"{SELECT_ROWS} WHERE time >= ? AND time < ? ORDER BY time LIMIT {_BATCH_ROWS}",
                (start, before),
            )
            spare = {row[0] for row in rows} - {row[0] for row in thinned(rows)}
            connection.executemany("DELETE FROM battery_samples WHERE time = ?", zip(sorted(spare)))
        start = rows[-1][0] if rows else start
        if len(rows) < _BATCH_ROWS:
            break
    store.save_state(_PROGRESS_KEY, (start, _rows_before(store, start)))


def _rows_before(store: Store, time: int) -> int:
    return store.query("SELECT count(*) FROM battery_samples WHERE time < ?", (time,))[0][0]


def _give_back_space(store: Store) -> None:
    """SQLite reuses freed pages, so rewriting the file pays only after a large import or a backlog."""
    free_pages, page_bytes = (store.query(f"PRAGMA {name}")[0][0] for name in ("freelist_count", "page_size"))
    if free_pages * page_bytes > _SPARE_BYTES:
        store.query("VACUUM")
