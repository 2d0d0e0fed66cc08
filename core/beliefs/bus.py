"""A bounded broadcast bus. A slow listener loses its oldest events and holds nobody up."""

from collections import deque
from collections.abc import Collection
from threading import RLock

from .event import Event


class Subscription:
    def __init__(self, capacity: int, topics: Collection[str], without: Collection[str], lock: RLock) -> None:
        self._topics, self._without, self._lock = topics, without, lock
        self._events: deque[Event] = deque(maxlen=capacity)
        self._lost = 0

    def offer(self, event: Event) -> None:
        if event.topic in self._without or (self._topics and event.topic not in self._topics):
            return
        with self._lock:
            self._lost += len(self._events) == self._events.maxlen
            self._events.append(event)

    def take(self) -> tuple[list[Event], int]:
        """The waiting events, oldest first, and how many were lost since the last call."""
        with self._lock:
            taken, lost, self._lost = list(self._events), self._lost, 0
            self._events.clear()
        return taken, lost


class Bus:
    def __init__(self) -> None:
        self.lock = RLock()  # while one thread holds it, the others' events wait
        self._subscriptions: tuple[Subscription, ...] = ()

    def subscribe(
        self, capacity: int = 256, *, topics: Collection[str] = (), without: Collection[str] = ()
    ) -> Subscription:
        """To `topics`, or else to all but those in `without`."""
        subscription = Subscription(capacity, topics, without, self.lock)
        self._subscriptions += (subscription,)
        return subscription

    def publish(self, event: Event) -> None:
        for subscription in self._subscriptions:
            subscription.offer(event)
