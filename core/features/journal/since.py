"""The earlier name of `typed_times.parse_time` for the past."""

from ...typed_times import Direction, parse_time


def parse_since(text: str, now: float) -> float:
    return parse_time(text, now, Direction.PAST)
