"""What the cycle feature publishes."""

from typing import NamedTuple

from .awareness import Awareness

MIN_INTERACTIONS = 20  # with fewer, the entropy is unknown


class CycleState(NamedTuple):
    awareness: Awareness
    driver: str
