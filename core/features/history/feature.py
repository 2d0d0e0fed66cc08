"""History in the tray: the daily thinning, and the row that opens the page."""

from collections.abc import Iterator
from importlib import import_module

from ...engine.clicks import Handler
from ...engine.feature import Feature, Tick
from ...engine.menu import READINGS, Action, Item, MenuRow
from ...engine.snapshot import Snapshot
from ...programs.launcher import run_own_command
from ...store.settings import Setting
from ...times import MINUTE
from ..submenus import JOURNAL

DETAIL_DAYS = Setting[float](
    "history.detail_days",
    30,
    "Older samples are thinned and older activity is deleted; pulses stay. Only a lower number shortens it.",
    range=(1, 3650),
    lowering_deletes=True,
)

_LOOK_SECONDS = 10 * MINUTE


class History(Feature):
    parts = (DETAIL_DAYS, Handler("history", lambda _: run_own_command("history")))
    _looked_at = 0.0
    _days: float | None = None

    def start(self) -> None:
        import_module(".retention", __package__)

    def update(self, tick: Tick) -> None:
        """Thin only by a number that has stood for a whole wait, since an editor may save 3 of 365."""
        now, settings = tick.snapshot.moment, tick.snapshot.settings
        days = settings.get(DETAIL_DAYS)
        if settings.in_doubt or days != self._days:
            self._days, self._looked_at = None if settings.in_doubt else days, now.awake
        if self.context.wake and now.awake - self._looked_at >= _LOOK_SECONDS:
            from .retention import thin_if_due

            self._looked_at = now.awake
            self.context.storage.use(lambda store: thin_if_due(store, now.wall, days))

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(READINGS + 90, Item("history", "History…", Action("history")), under=JOURNAL)


FEATURE = History
