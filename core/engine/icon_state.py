"""Everything that the icon can show."""

from typing import NamedTuple

LAMP, NUMBER = STYLES = ("lamp", "number")
MARKS = ("critical", "confirmed", "attention", "charging", "working")  # the first that holds is drawn


class IconState(NamedTuple):
    cycle: int
    percent: int | None  # the level; `None` is drawn hollow
    charging: bool = False
    attention: bool = False  # something needs the user
    critical: bool = False
    confirmed: bool = False  # a pulse was just logged
    working: bool = False  # an agent is at work
    atmosphere: str = "clear"  # its name; it colours the rim
    low: bool = False  # the battery is at or below its low mark
    style: str = LAMP
    label: str = ""  # text beside the icon, where the host has a place for it

    @property
    def mark(self) -> str | None:
        return next((name for name in MARKS if getattr(self, name)), None)
