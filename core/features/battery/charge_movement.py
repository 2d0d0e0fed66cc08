"""What the charge's own movement says about the power source, whatever the adapter claims."""

from ...beliefs.moment import Moment
from ...formats.times import MINUTE
from .reading import JUMP_POINTS, State
from .state import BATTERY, MAINS

_CLEAR_POINTS = 2.0  # more than a flicker between two whole percents
_CONFIRMED_POINTS = 1.0  # enough when the battery's state says the same
_STILL_SECONDS = 30 * MINUTE  # slower than this is a battery at rest


class ChargeMovement:
    def __init__(self) -> None:
        self._last: tuple[float, Moment] | None = None
        self._direction: int = 0
        self._anchor = self._moved_at = 0.0  # where and when it last moved that way

    def implied_source(self, percent: float, state: State | None, now: Moment) -> str | None:
        """`BATTERY` while the charge keeps falling, `MAINS` while it keeps rising, otherwise `None`."""
        last, self._last = self._last, (percent, now)
        broken = last is None or now.slept_since(last[1]) or abs(percent - last[0]) > JUMP_POINTS
        if broken or (now.awake - self._moved_at > _STILL_SECONDS and state is not State.DISCHARGING):
            self._restart(percent, now.awake)
        change = percent - self._anchor
        direction = (change > 0) - (change < 0)
        stated = 1 if state is State.CHARGING else -1 if state is State.DISCHARGING else 0
        needed = _CONFIRMED_POINTS if direction == stated else _CLEAR_POINTS
        if direction and (direction == self._direction or abs(change) >= needed):
            self._direction, self._anchor, self._moved_at = direction, percent, now.awake
        return {1: MAINS, -1: BATTERY}.get(self._direction)

    def _restart(self, percent: float, awake: float) -> None:
        self._direction, self._anchor, self._moved_at = 0, percent, awake
