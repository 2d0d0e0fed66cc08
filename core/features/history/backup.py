"""Tells whether a new export lacks rows that an earlier one has, apart from those that thinning removes.

Each row is reduced to a mark. The new export must have every mark of the earlier one:

- for pulses and battery readings, each row's own;
- for thinned readings, their hour, and for snapshots and daily totals, their day;
- for tables whose old rows expire, the time of the last row, so that the two exports overlap;
- for any other table, only that it has rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...formats.times import iso_utc
from .tables import NamedRow, Table

_EXPIRING = ("activity", "intake_log", "cycles", "chronology")
_DAY, _HOUR, _SECOND = len("2026-03-02"), len("2026-03-02T09"), len("2026-03-02T09:41:07")


class Backup:
    def __init__(self, rows: Iterable[NamedRow], thinned_until: float) -> None:
        self._thinned_until = iso_utc(thinned_until)
        self._unseen: defaultdict[str, Counter[int]] = defaultdict(Counter)  # hashed, to spare memory
        for table, row in rows:
            marks, mark = self._unseen[table], self._mark(table, row)
            if table in _EXPIRING:
                marks.clear()
            marks[mark] = marks[mark] + 1 if table == "pulses" else 1

    def checking(self, table: Table) -> Table:
        """Return the same table, whose rows are ticked off as they are read."""

        def rows() -> Iterator[tuple[Any, ...]]:
            marks = self._unseen[table.name]
            for row in table.rows:
                if (mark := self._mark(table.name, dict(zip(table.columns, row, strict=True)))) in marks:
                    marks[mark] -= 1
                yield row

        return table._replace(rows=rows())

    def tables_with_lost_rows(self) -> list[str]:
        return [table for table, marks in self._unseen.items() if +marks]

    def _mark(self, table: str, row: Mapping[str, Any]) -> int:
        """Return a mark that is the same in every format. CSV adds apostrophes, and DuckDB drops the T."""
        when = (row.get("time") or row.get("day") or "")[:_SECOND].replace(" ", "T")
        if table == "pulses":
            return hash((when, (row.get("note") or "").replace("'", "").encode(errors="replace")))
        if table == "battery_samples" and when[:_HOUR] <= self._thinned_until[:_HOUR]:
            return hash(when[:_HOUR])
        return hash(when[:_DAY] if table == "coherence_samples" else when)
