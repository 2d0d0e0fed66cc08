"""What the drain feature publishes."""

from typing import NamedTuple

from .ownership import Owner
from .shares import Shares
from .watch import Runaway


class DrainState(NamedTuple):
    shares: Shares | None = None  # the latest, while they are recent
    owners: tuple[Owner, ...] = ()
    runaways: tuple[Runaway, ...] = ()
    is_measuring: bool = False  # newer shares will be there in a moment
