"""The situation, which CPUX calls a Field."""

from collections import deque
from typing import Any, Self

from .signals import Phrase, Signal, Truth, parse_phrase

DEFAULT_ID = "Field_tidelamp_001"
DEFAULT_CPUX_ID = "CPUX_tidelamp"


class Situation:
    """What currently holds. It has no setter: it changes only by absorbing a signal.

    With `history_limit`, only that many of the latest pickups are kept; their numbers go on counting.
    """

    def __init__(
        self, field_id: str = DEFAULT_ID, cpux_id: str = DEFAULT_CPUX_ID, *, history_limit: int | None = None
    ) -> None:
        self._identity = {"id": field_id, "cpuxId": cpux_id}
        self._intentions: dict[str, None] = {}  # a set that keeps its order
        self._phrases: dict[str, Phrase] = {}
        self._pickups: deque[tuple[int, str, str]] = deque(maxlen=history_limit and max(1, history_limit))

    @classmethod
    def from_checkpoint(cls, checkpoint: dict[str, Any], *, history_limit: int | None = None) -> Self:
        """The situation that `to_json` described, ready for the signals that came after it."""
        situation = cls(checkpoint["id"], checkpoint["cpuxId"], history_limit=history_limit)
        situation._intentions = dict.fromkeys(checkpoint["fis"])
        situation._phrases = {name: parse_phrase(pulse, name) for name, pulse in checkpoint["fps"].items()}
        situation._pickups.extend((p["seqNo"], p["icId"], p["signalId"]) for p in checkpoint["pickupHistory"])
        return situation

    @property
    def absorbed(self) -> int:
        """How many signals it has ever absorbed."""
        return self._pickups[-1][0] if self._pickups else 0

    def absorb(self, signal: Signal) -> None:
        """Take in `signal` whole; a malformed one raises `ValueError` and changes nothing."""
        signal = Signal.from_json(signal.to_json())
        self._intentions[signal.intention] = None
        self._phrases.update({phrase.phrase: phrase for phrase in signal.phrases})
        self._pickups.append((self.absorbed + 1, signal.ic_id, signal.id))

    def truth(self, phrase: str) -> Truth:
        """`UN` also for a phrase that was never mentioned."""
        return self._phrases[phrase].tv if phrase in self._phrases else "UN"

    def response(self, phrase: str) -> tuple[Any, ...]:
        return self._phrases[phrase].response if phrase in self._phrases else ()

    def has_seen(self, intention: str) -> bool:
        return intention in self._intentions

    def to_json(self) -> dict[str, Any]:
        return {
            **self._identity,
            "fis": list(self._intentions),
            "fps": {name: phrase.to_json() for name, phrase in self._phrases.items()},
            "pickupHistory": [
                {"seqNo": n, "icId": ic, "signalId": signal} for n, ic, signal in self._pickups
            ],
        }
