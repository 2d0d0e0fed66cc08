"""What the menu shows besides the body's snapshot."""

from typing import NamedTuple

from ...core.features.journal.loss_watcher import Loss
from ...core.features.patterns.summary import Summary


class Surroundings(NamedTuple):
    starts_at_login: bool = False
    patterns: Summary | None = None
    scanning_patterns: bool = False
    offers_upower: bool = False
    welcoming: bool = False
    message: str | None = None  # the answer to the latest click
    just_pulsed: bool = False
    losses: tuple[Loss, ...] = ()
