"""Step 1 of the belief model: the events that sources report, and the bus that carries them."""

from collections import deque
from collections.abc import Collection
from enum import Enum, auto
from threading import RLock
from typing import NamedTuple

from .moment import Moment

# The quality of a value that was read directly, and of one that was worked out from something else.
DIRECT = 0.9
INFERRED = 0.6
INTROSPECTION = "introspection"  # the source of whatever Tidelamp derives about itself


class EventKind(Enum):
    SAMPLE = auto()
    EDGE = auto()  # the value has just changed abruptly, so its trend starts afresh
    ABSENT = auto()  # this machine has no such device


class Event(NamedTuple):
    topic: str
    source: str
    value: object  # `None` means that the source is there but has nothing to say
    at: Moment
    quality: float = DIRECT
    kind: EventKind = EventKind.SAMPLE


def absent(topic: str, source: str, at: Moment) -> Event:
    """Return the event that says that this machine has no such device."""
    return Event(topic, source, None, at, kind=EventKind.ABSENT)


class Subscription:
    """One listener's queue. When it is full the oldest event is lost, so a slow listener holds nobody up."""

    def __init__(self, capacity: int, topics: Collection[str], without: Collection[str], lock: RLock) -> None:
        self._topics, self._without, self._lock = topics, without, lock
        self._events: deque[Event] = deque(maxlen=capacity)
        self._lost = 0

    def offer(self, event: Event) -> None:
        """Queue the event if its topic is wanted."""
        if event.topic in self._without or (self._topics and event.topic not in self._topics):
            return
        with self._lock:
            self._lost += len(self._events) == self._events.maxlen
            self._events.append(event)

    def take(self) -> tuple[list[Event], int]:
        """Return the waiting events, oldest first, and how many were lost since the last call."""
        with self._lock:
            taken, lost, self._lost = list(self._events), self._lost, 0
            self._events.clear()
        return taken, lost


class Bus:
    """Gives every event to every listener. Any thread may publish."""

    def __init__(self) -> None:
        self.lock = RLock()  # while one thread holds it, the other threads' events wait
        self._subscriptions: tuple[Subscription, ...] = ()

    def subscribe(
        self, capacity: int = 256, *, topics: Collection[str] = (), without: Collection[str] = ()
    ) -> Subscription:
        """Listen to `topics`, or else to every topic that is not in `without`."""
        subscription = Subscription(capacity, topics, without, self.lock)
        self._subscriptions += (subscription,)
        return subscription

    def publish(self, event: Event) -> None:
        for subscription in self._subscriptions:
            subscription.offer(event)
