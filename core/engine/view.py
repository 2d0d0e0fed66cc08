"""What a backend shows."""

from typing import NamedTuple

from .icon_state import IconState
from .menu import Menu
from .report import Json


class View(NamedTuple):
    icon: IconState
    tooltip: str  # plain text, perhaps several lines
    menu: Menu


def figures(values: Json) -> Json:
    """For JSON: fractions to three places."""
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in values.items()}
