"""Whether the battery lasts until a given time, and the draw that would get there."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...formats.times import DAY, MINUTE, iso_or_none, local_clock
from ...formats.typed_times import parse_end
from ..battery.forecast import Forecast

UNTIL_KEY = "needed_until"
FALLS_SHORT = ("unlikely", "no")  # of the verdicts

_LONGEST_SECONDS = 7 * DAY
_LASTS = {"yes": "Lasts", "likely": "Likely to last", "unlikely": "Unlikely to last", "no": "Will not last"}


class Reach(NamedTuple):
    until: float | None = None
    verdict: str | None = None
    max_percent_per_hour: float | None = None
    max_watts: float | None = None

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"until": iso_or_none(self.until)}


def parse_until(text: str, now: float) -> float:
    return parse_end(text, now, _LONGEST_SECONDS)


def judge_reach(battery: Mapping[str, Any], until: float, now: float) -> Reach:
    """`battery` is that part of `status --json`, which a tray of any version gives."""
    minutes, full_wh = max(1, until - now) / MINUTE, battery["full_wh"]
    verdict = None
    if battery["minutes_left"] is not None:
        ends = {"yes": "minutes_low", "likely": "minutes_left", "unlikely": "minutes_high"}
        verdict = next((word for word, end in ends.items() if battery[end] >= minutes), "no")
    usable = battery.get("usable_percent")  # there is none without a forecast
    forecast = Forecast(usable_percent=battery["percent"] if usable is None else usable)
    if (rate := forecast.percent_per_hour_to_last(minutes)) is None:
        return Reach(until, verdict)
    return Reach(until, verdict, round(rate, 2), round(rate / 100 * full_wh, 2) if full_wh else None)


def verdict_in_words(battery: Mapping[str, Any], until: float, now: float) -> str:
    verdict, clock = judge_reach(battery, until, now).verdict, local_clock(until, now)
    if verdict:
        return f"{_LASTS[verdict]} until {clock}"
    if battery["present"] is False:
        return f"This machine has no battery to last until {clock}"
    return (
        f"Needed until {clock}; {'plugged in, so no forecast' if battery['plugged'] else 'no forecast yet'}"
    )


def draw_in_words(battery: Mapping[str, Any], until: float, now: float) -> str | None:
    _, verdict, rate, watts = judge_reach(battery, until, now)
    if rate is None:
        return None
    if watts and verdict in FALLS_SHORT and 0 < (battery["watts"] or 0) <= watts:
        watts = None  # a worn pack's last points hold less than it claims, so watts would belie the verdict
    most, drawn, shape = (
        (watts, battery["watts"], "{:.1f} W")
        if watts
        else (rate, battery["drain_percent_per_hour"], "{:.1f} %/h")
    )
    present = f"; it draws {shape.format(drawn)}" if drawn and battery["minutes_left"] is not None else ""
    return f"{shape.format(most)} or less gets there{present}"
