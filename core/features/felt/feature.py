"""Felt state, and the atmosphere that the user may pick."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.icon_state import IconState
from ...engine.menu import CONTROLS, READINGS, Item, MenuRow
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ..agents.state import AgentsState
from ..submenus import BELIEFS, SETTINGS
from . import view
from .atmospheres import ATMOSPHERE_KEY, ATMOSPHERES, picked_from
from .feeling import Feeling
from .felt import Felt


class FeltFeature(Feature):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = Felt()
        self._feeling = Feeling()
        self._picked: str | None = None

    def update(self, tick: Tick) -> None:
        now, agents = tick.snapshot.moment, tick.snapshot.of(AgentsState)
        felt = self._feeling.feel(now, tick.snapshot.beliefs, agents.runs, agents.work)
        if felt.pressure:
            self._feeling.follow_pressure(felt.pressure.level, now)
        for mark in self._feeling.notice_marks(felt.pressure):
            self.context.notice(mark)
        self.state = felt._replace(picked_atmosphere=self._picked)

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {"atmosphere": self._pick}

    def save(self, store: Store) -> Json:
        return {"feeling": self._feeling.saved()}

    def restore(self, store: Store, saved: Any) -> None:
        self._feeling.restore(saved["feeling"])

    def load(self, store: Store, now: float) -> None:
        picked = str(self.context.storage.get(store, ATMOSPHERE_KEY))
        self._picked = picked if picked in ATMOSPHERES else None

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(atmosphere=snapshot.of(Felt).atmosphere)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(READINGS + 60, Item("felt", "Felt state"), view.details, under=BELIEFS)
        yield MenuRow(CONTROLS + 30, Item("atmosphere", "Atmosphere"), view.atmospheres, under=SETTINGS)

    def json(self, snapshot: Snapshot) -> Json:
        return {"felt": view.as_json(snapshot.of(Felt))}

    def _pick(self, name: str, _: Moment) -> None:
        self._picked = picked_from(name)
        self.context.storage.put(ATMOSPHERE_KEY, self._picked)


FEATURE = FeltFeature
