"""Everything that the icon can show."""

from typing import NamedTuple


class IconState(NamedTuple):
    cycle: int
    percent: int | None  # the level; `None` is drawn hollow
    charging: bool = False
    attention: bool = False  # something needs the user
    critical: bool = False
    confirmed: bool = False  # a pulse was just logged
    working: bool = False  # an agent is at work
    atmosphere: str = "clear"  # its name; it colours the rim
