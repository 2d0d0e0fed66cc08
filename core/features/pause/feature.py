"""Pause, which holds back every notification but a critical battery's."""

from collections.abc import Callable, Iterator, Mapping

from ...beliefs.moment import Moment
from ...engine.alerts import Quiet
from ...engine.feature import Feature, Json, Tick
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, MenuRow
from ...formats.times import MINUTE, iso_or_none, local_clock
from ...store.database import Store
from ..submenus import SETTINGS
from . import quiet_hours
from .pause import PAUSE_KEY, Pause, load_pause, save_pause


def _paused(snapshot: Snapshot) -> str | None:
    until = snapshot.of(Pause).ends
    return f"notifications are paused until {local_clock(until, snapshot.now)}" if until else None


class Pausing(Feature):
    parts = (Quiet(_paused), *quiet_hours.PARTS)
    state = _pause = Pause()

    def update(self, tick: Tick) -> None:
        self.state = self._pause = self._pause.at(tick.snapshot.moment)

    def seconds_until_due(self, now: Moment) -> float | None:
        return self._pause.left + 0.1 if self._pause.ends else None

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {"pause": self._begin}

    def save(self, store: Store) -> Json:
        self.load(store, self.context.latest().now)  # a command writes its own while the tray starts or quits
        save_pause(store, self._pause)
        return {}

    def load(self, store: Store, now: float) -> None:
        if self.context.storage.get(store, PAUSE_KEY) != self._pause.until:
            self._pause = load_pause(store, now)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        if until := snapshot.of(Pause).ends:
            ends = f"paused until {local_clock(until, snapshot.now)}"
            said = f"Notifications are {ends}"
            yield MenuRow(Item("paused", said), under=SETTINGS, remark=ends, tooltip=said)
            switch = Item("pause", "Resume notifications", Action("pause", "0"))
        else:
            switch = Item("pause", "Pause notifications for an hour", Action("pause", "60"))
        yield MenuRow(switch, under=SETTINGS)

    def json(self, snapshot: Snapshot) -> Json:
        return {"paused_until": iso_or_none(snapshot.of(Pause).ends)}

    def _begin(self, minutes: str, now: Moment) -> None:
        self._pause = Pause.begun(float(minutes) * MINUTE, now)
        self.context.storage.put(PAUSE_KEY, self._pause.until)


FEATURE = Pausing
