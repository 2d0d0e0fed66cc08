"""Step 1: what a source reports, in the one envelope that the bus carries."""

from enum import Enum, auto
from typing import NamedTuple

from .moment import Moment

DIRECT = 0.9
INFERRED = 0.6
INTROSPECTION = "introspection"  # the source of whatever Tidelamp derives about itself


class EventKind(Enum):
    SAMPLE = auto()
    EDGE = auto()  # the value has just changed, so its earlier course says nothing about what comes
    ABSENT = auto()  # this machine has no such device


class Event(NamedTuple):
    topic: str
    source: str
    value: object  # `None`: the source is there but has nothing to say
    at: Moment
    quality: float = DIRECT
    kind: EventKind = EventKind.SAMPLE


def absent(topic: str, source: str, at: Moment) -> Event:
    return Event(topic, source, None, at, kind=EventKind.ABSENT)
