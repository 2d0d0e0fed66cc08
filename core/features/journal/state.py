"""What the journal feature publishes."""

from typing import NamedTuple

from .loss_watcher import Loss
from .views import WorkspaceView


class JournalState(NamedTuple):
    views: tuple[WorkspaceView, ...] = ()
    losses: tuple[Loss, ...] = ()
    just_pulsed: bool = False

    @property
    def active(self) -> WorkspaceView | None:
        return next((view for view in self.views if view.active), None)
