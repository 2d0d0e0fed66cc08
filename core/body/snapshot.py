"""Everything that can be shown, at one moment. It is immutable, so any thread may read it."""

from typing import NamedTuple

from ..beliefs.notable import Beliefs
from ..features.agents.runs import Run, RunState
from ..features.battery.forecast import Forecast
from ..features.battery.reading import BatteryReading
from ..features.battery.steady import SteadyForecast
from ..features.cycle.awareness import Awareness
from ..features.felt.felt import Felt
from ..features.journal.views import WorkspaceView
from ..store.settings import Settings

_NEEDS_USER = (RunState.WAITING, RunState.INTERRUPTED)


class Snapshot(NamedTuple):
    now: float
    settings: Settings
    battery: BatteryReading | None  # `None`: not read yet, or its sensor has gone silent
    forecast: Forecast
    steady: SteadyForecast
    awareness: Awareness
    driver: str
    beliefs: Beliefs
    workspaces: tuple[WorkspaceView, ...]
    runs: tuple[Run, ...]
    felt: Felt
    critical: bool
    weak_charger: bool
    paused_until: float | None
    lost_events: int
    little_history: bool = False  # too few discharges are stored to know the usual rate well
    warnings: tuple[str, ...] = ()
    unseen_failure: bool = False  # a click failed, and no notification has said so

    @property
    def workspace(self) -> WorkspaceView | None:
        return next((view for view in self.workspaces if view.active), None)

    @property
    def needs_attention(self) -> bool:
        agent_needs_user = any(run.state in _NEEDS_USER or run.stuck for run in self.runs)
        return self.weak_charger or self.unseen_failure or agent_needs_user
