"""`intake_log`, the ledger of trits. Rows come and go in balanced groups, so its sum stays 0 mod 3."""

import math
from collections.abc import Sequence

from ...store.database import Store


def append_group(store: Store, time: float, source: str, cycle_hex: str, trits: Sequence[int]) -> None:
    """A group's id is the logical clock of its first row."""
    if sum(trits) % 3:
        raise ValueError(f"the trits {tuple(trits)} do not balance")
    with store.transaction() as connection:
        # The sequence remembers rows that pruning has removed.
        last = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'intake_log'").fetchone()
        group_id = last[0] + 1 if last else 1
        connection.executemany(
            "INSERT INTO intake_log (group_id, time, source, gay_color, gf3_trit) VALUES (?, ?, ?, ?, ?)",
            [(group_id, int(time), source, cycle_hex, int(trit)) for trit in trits],
        )


def prune_ledger(store: Store, before: float, now: float = math.inf) -> None:
    """Only whole groups go, as their rows share one time. One written after a recent group stays."""
    first_recent = "SELECT min(logical_clock) FROM intake_log WHERE time BETWEEN ? AND ?"
    delete = f"DELETE FROM intake_log WHERE time < ? AND coalesce(group_id < ({first_recent}), TRUE)"
    store.query(delete, (before, before, now))


def trim_ledger(store: Store, most_rows: int) -> None:
    """Keep the groups that were written last, whatever their dates."""
    newest_spare = "SELECT group_id FROM intake_log ORDER BY logical_clock DESC LIMIT 1 OFFSET ?"
    store.query(f"DELETE FROM intake_log WHERE group_id <= ({newest_spare})", (most_rows,))
