"""What the cycle feature publishes."""

from typing import NamedTuple

from .awareness import Awareness


class CycleState(NamedTuple):
    awareness: Awareness
    driver: str
