"""What makes a setting's value sound."""

import re
from contextlib import suppress

from ..errors import InputError
from ..text import one_line
from .settings import AlertSettings, Thresholds, Weights

_RANGES = {
    "alerts.low_percent": (0, 100),
    "alerts.critical_percent": (0, 100),
    "alerts.critical_minutes": (0, 240),
    "alerts.charged_percent": (1, 100),
    "history.detail_days": (1, 3650),
    "patterns.model_timeout_seconds": (0.1, 3600),
}
_SHARE = (0, 1)  # weights and thresholds
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CLOCK_TIME = r"\s*([01]?\d|2[0-4])(?:[:.]([0-5]\d))?\s*"


def check_value(key: str, value: object, default: object) -> object:
    """`value` as the type of `default`, or an `InputError` that names `key`."""
    if isinstance(default, bool):
        checked, wanted = _SWITCHES.get(str(value).strip().lower()), "true or false"
    elif isinstance(default, str):
        checked, wanted = _as_text(key, value)
    else:
        low, high = _RANGES.get(key, _SHARE)
        checked, wanted = _as_number(value, low, high), f"a number from {low} to {high}"
    if checked is None:
        raise InputError(f"{key} must be {wanted}, not {one_line(repr(value), 40)}")
    return checked


def check_section(section: object, problems: list[str]) -> object:
    """`section`, with values that contradict each other put back to their defaults."""
    if isinstance(section, Weights) and abs(sum(section) - 1) > 0.001:
        problems.append(
            f"coherence.weights ({', '.join(section._fields)}) must add up to 1, not {sum(section):g}"
        )
        return Weights()
    if isinstance(section, Thresholds) and not section.stirring < section.coherent < section.resonant:
        problems.append("coherence.thresholds must rise: stirring, then coherent, then resonant")
        return Thresholds()
    if isinstance(section, AlertSettings) and 0 < section.low_percent < section.critical_percent:
        problems.append(
            f"alerts.critical_percent ({section.critical_percent:g}) must not be above "
            f"alerts.low_percent ({section.low_percent:g})"
        )
        usual = AlertSettings()
        return section._replace(low_percent=usual.low_percent, critical_percent=usual.critical_percent)
    return section


def quiet_minutes(quiet_hours: str) -> tuple[int, int] | None:
    """The start and end of a span such as "22:00-07:00", in minutes after midnight."""
    match = re.fullmatch(f"{_CLOCK_TIME}(?:-|–|to){_CLOCK_TIME}", quiet_hours) if quiet_hours else None
    if match is None:
        return None
    start_hour, start_minute, end_hour, end_minute = map(int, match.groups("0"))
    return start_hour * 60 + start_minute, end_hour * 60 + end_minute


def _as_number(value: object, low: float, high: float) -> float | None:
    with suppress(ValueError):
        number = float(str(value).strip().removesuffix("%"))
        if low <= number <= high:
            return number
    return None


def _as_text(key: str, value: object) -> tuple[str | None, str]:
    text = value.strip() if isinstance(value, str) and "\0" not in value else None
    if key == "alerts.quiet_hours":
        return (text if not text or quiet_minutes(text) else None), 'a span such as "22:00-07:00"'
    if key == "patterns.model_url":
        sound = not text or text.startswith(("http://", "https://"))
        return (text if sound else None), "an address that starts with http:// or https://"
    return text, "text in quotes"
