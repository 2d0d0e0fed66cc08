"""Numbers each discharge and each charge, so that "once per discharge" outlives a flicker or a restart."""

from typing import NamedTuple

from .reading import JUMP_POINTS

_TURN_POINTS = 3  # a loose plug gains less than this


class Episodes(NamedTuple):
    discharge: int = 0
    charge: int = 0
    lowest: float = 100
    highest: float = 0

    def after(self, percent: float, on_mains: bool) -> "Episodes":
        discharge, charge, lowest, highest = self
        # Off mains a rise is a glitch, unless it is so large that the machine was charged while asleep.
        if percent >= lowest + (_TURN_POINTS if on_mains else JUMP_POINTS):
            discharge, lowest = discharge + 1, percent
        if percent <= highest - 2 * _TURN_POINTS:
            charge, highest = charge + 1, percent
        return Episodes(discharge, charge, min(lowest, percent), max(highest, percent))
