"""Writes `intake_log`, the ledger of trits. Rows come and go in balanced groups, so it sums to 0 mod 3."""

from collections.abc import Sequence

from ...store.database import Store


def append_group(store: Store, time: float, source: str, cycle_hex: str, trits: Sequence[int]) -> None:
    """Append one balanced group of trits. The group's id is the logical clock of its first row."""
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
