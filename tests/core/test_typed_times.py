import time
from datetime import datetime

import pytest

from tidelamp.core.errors import InputError
from tidelamp.core.times import HOUR
from tidelamp.core.typed_times import parse_future


@pytest.fixture
def friday_afternoon(time_zone):
    time_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    return datetime(2026, 3, 27, 14, 10).timestamp()  # the clocks go forward on Sunday


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[
            (each, "03-27 14:30")
            for each in ("in 20 minutes", "20m", "+20 min", "20 mins from now", "14:30", "2:30 PM")
        ],
        *[
            (each, "03-27 15:40")
            for each in ("1h30m", "1h30", "1.5 hours", "in 1 hour and 30 minutes", "15.40")
        ],
        *[(each, "03-27 17:00") for each in ("5pm", "at 17", "today 17:00", "5 p.m.", "2026-03-27T16:00Z")],
        *[
            (each, "03-28 09:00")
            for each in ("9:00", "tomorrow", "Tomorrow at 9", "9am tomorrow", "sat", "28 March")
        ],
        ("in half an hour", "03-27 14:40"),
        ("in an hour", "03-27 15:10"),
        ("midnight", "03-28 00:00"),
        ("monday noon", "03-30 12:00"),
        ("friday 18:00", "03-27 18:00"),
        ("friday 8:00", "04-03 08:00"),
        ("next friday 18:00", "04-03 18:00"),
        ("2026-04-05 10:00", "04-05 10:00"),
        ("13/4/2026 10:00", "04-13 10:00"),
    ],
)
def test_a_time_to_come(friday_afternoon, typed, meant):
    assert (
        time.strftime("%Y-%m-%d %H:%M", time.localtime(parse_future(typed, friday_afternoon)))
        == f"2026-{meant}"
    )


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "soon",
        "25:00",
        "17",
        "in 20",
        "tomorrow 9",
        "20 parsecs",
        "15:00 CEST",
        "15:00 tea",
        "-5m",
        "9" * 400 + "h",
    ],
)
def test_what_cannot_be_read_is_refused_with_examples(friday_afternoon, typed):
    with pytest.raises(InputError, match=r"(try|such as) .*2h"):
        parse_future(typed, friday_afternoon)


@pytest.mark.parametrize("typed", ["today 9:00", "yesterday", "2 hours ago", "2026-01-05 10:00", "0m"])
def test_the_past_is_refused(friday_afternoon, typed):
    with pytest.raises(InputError, match="has passed"):
        parse_future(typed, friday_afternoon)


def test_a_date_that_could_be_two_is_refused_and_one_with_no_year_is_the_next(friday_afternoon):
    with pytest.raises(InputError, match="could be 2026-04-05 or 2026-05-04"):
        parse_future("4/5/2026 10:00", friday_afternoon)
    assert datetime.fromtimestamp(parse_future("2 January", friday_afternoon)) == datetime(2027, 1, 2, 9)


def test_a_time_just_past_need_not_mean_tomorrow(friday_afternoon):
    assert parse_future("1:10", friday_afternoon, tomorrow_within=12 * HOUR) == friday_afternoon + 11 * HOUR
    with pytest.raises(InputError, match="has passed"):
        parse_future("13:00", friday_afternoon, tomorrow_within=12 * HOUR)
