from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.errors import InputError
from tidelamp.core.formats.times import DAY
from tidelamp.core.formats.typed_times import Direction, NotATimeError, parse_end, parse_minutes, parse_time

TUESDAY = "2027-01-05 15:25"
HALVES = "write .*am or .*pm"

# For each present moment: what is meant, or a pattern of the refusal, and the ways to type it.
# In Berlin the clocks go forward on 28 March 2027, and back on 31 October.
FUTURE = {
    TUESDAY: {
        "2027-01-05 15:45": "in 20 minutes|20m|+20 min|20 mins from now|for 20 min|1200s|15:45|3:45|15.45",
        "2027-01-05 15:55": "in half an hour|in thirty minutes|half hour|.5h|0,5 h",
        "2027-01-05 16:55": "1h30m|1h30|1.5 hours|in 1 hour and 30 minutes|an hour and a half"
        "|90 minutes later",
        "2027-01-05 16:10": "in forty-five minutes|forty five min",
        "2027-01-05 17:55": "two and a half hours|2 hours and a half",
        "2027-01-05 17:00": "5pm|5 P.M.|at 5|at five|at 17|5 o'clock|until 17:00|5 in the afternoon"
        "|today at 5"
        "|2027-01-05T16:00Z|20270105T1700|16:00 UTC|18:00 GMT+2|2027-01-05 21:30 +0530|tuesday 5pm",
        "2027-01-05 17:30": "5:30|5.30|5.30pm|half past five|today 5:30|17.30 today|5:30 this evening",
        "2027-01-05 20:00": "tonight|tonight at 8|8 tonight|8pm",
        "2027-01-06 00:00": "midnight|midnight tonight|24:00|0:00|12am|tuesday midnight",
        "2027-01-06 01:00": "tonight at 1|1am|01:00",
        "2027-01-06 09:00": "tomorrow|tomorrow 9:00|Tomorrow at 9|9am tomorrow|tmrw morning|09:00"
        "|wed|6 January",
        "2027-01-06 12:00": "noon|12pm|12 noon|tomorrow 12:00",
        "2027-01-06 15:00": "15:00|tomorrow at 3|tomorrow afternoon|in a day at 3pm",
        "2027-01-08 17:30": "friday 17:30|5:30pm on Fri.|this friday 5:30 pm|Fri, Jan 8, 2027 at 5:30 PM",
        "2027-01-11 09:00": "monday|next monday|monday next week",
        "2027-01-12 09:00": "tuesday|next tuesday|tues 9:00",
        "2027-01-15 09:00": "friday next week|next week friday|the 15th|15th of January|15/1|1/15|15.1.2027",
        "2027-02-05 15:25": "in 1 month|next month|31 days",
        "2027-03-02 05:30": "2027-03-02 5:30|2027-03-02T05:30",
        "2028-01-02 09:00": "2 January",
        "2028-02-29 09:00": "feb 29",
        HALVES: "3:00|9:00|at 8|12:30|tomorrow 5:30|friday at 6",
        "could be 2027-01-08 or 2027-01-15": "next friday",
        "could be 2027-05-04 or 2027-04-05": "4/5/2027 10:00",
        "could be 04 May or 05 April": "4/5",
        "names two days": "friday 9 jan|tomorrow friday|friday in 2 weeks|friday the 13th"
        "|monday 2027-01-08 10:00",
        "has passed": "today 14:00|today|5 jan 9:00|yesterday|2 hours ago|last friday"
        "|2026-01-05 10:00|0m|now",
        "is over": "11 years",
        "cannot tell .* try .*2h": "|soon|at|17|1730|17h30|in 20|in 1:30|25:00|24:30|5:61|13am"
        "|tomorrow 9|march"
        "|feb 30|1.5 months|20 parsecs|15:00 CEST|15:00 tea|-5m|5-6pm|17:00-18:00|monday tuesday|99999y",
    },
    "2027-01-05 01:00": {"2027-01-05 04:30": "4:30", "2027-01-05 02:00": "tonight at 2|at 2"},
    "2027-01-05 10:00": {"2027-01-05 11:00": "11:00", "2027-01-05 14:30": "2:30", HALVES: "9:55"},
    "2027-01-05 17:45": {"2027-01-05 19:30": "7:30", HALVES: "5:30"},
    "2027-01-05 22:00": {
        "2027-01-05 23:15": "11:15",
        "2027-01-06 06:30": "6:30",
        "2027-01-06 09:00": "9:00",
        "has passed": "tonight|today 5:30",
    },
    "2027-01-31 09:00": {"2027-02-28 09:00": "in 1 month", "2027-03-31 09:00": "2 months"},
    "2027-02-01 09:00": {"2027-03-31 09:00": "the 31st"},
    "2027-12-31 23:30": {"2028-01-01 00:15": "45m|0:15|12:15", "2028-02-29 23:30": "2 months"},
    "2028-02-29 09:00": {"2029-02-28 09:00": "in a year"},
    "2027-03-27 09:00": {
        "2027-03-28 09:00": "1d|tomorrow|sunday",
        "2027-03-28 10:00": "24h",
        "2027-03-28 03:30": "02:30",
        "2027-04-03 09:00": "in 1 week|7 days|next week",
    },
    "2027-10-30 09:00": {"2027-10-31 09:00": "in a day", "2027-10-31 02:30+02:00": "02:30"},
    "2027-10-31 02:45+02:00": {"2027-10-31 02:30+01:00": "02:30|45m"},
    "2027-10-31 02:15+01:00": {"2027-10-31 02:30+01:00": "02:30|15m"},
}
PAST = {
    TUESDAY: {
        TUESDAY: "now|0d",
        "2027-01-05 14:30": "2:30|14:30|2.30pm|today 2:30",
        "2027-01-05 13:25": "2 hours ago|2h|120 min|1h60m|1.5 hrs, 30 minutes ago|last two hours",
        "2027-01-05 09:00": "9:00|9am|since 9:00",
        "2027-01-05 00:00": "today| Today |tuesday|0:00|midnight|this morning",
        "2027-01-04 17:00": "17:00|5pm|last night|yesterday evening",
        "2027-01-04 14:00": "yesterday 14:00|monday at 2pm|yesterday at 2|2027-01-04 14:00|2027-01-04T13:00Z"
        "|2027-01-04T13:00:00 UTC|2027-01-04 15:00+02|2027-01-04_14:00|1 day ago 14:00",
        "2027-01-04 00:00": "yesterday|Mon|last monday|this week|monday 4 jan",
        "2027-01-01 00:00": "this month|this year|january|2027-01|the 1st|friday",
        "2026-12-29 15:25": "a week ago|last week|past week|1w",
        "2026-12-29 00:00": "last tuesday|tuesday last week|2026/12/29|20261229|29/12/2026|12/29/2026",
        "2026-09-02 00:00": "2 sept|Septem 2nd|2nd sep 2026|2026.9.2",
        "2030-01-01 00:00": "2030-01-01",
        "could be 2026-02-01 or 2026-01-02": "01/02/2026",
        "names two days": "friday 2 jan",
        "still to come": "tomorrow|in 2h|today 18:00|next week",
        "try today, yesterday": "|soon|3|-3d|3 fortnights|2026-02-30|25:00|3d x|3 monday|march 40|1/2/26",
    },
    "2027-01-05 00:30": {"2027-01-04 23:00": "11:00|23:00", HALVES: "8:00"},
    "2027-01-05 22:00": {"2027-01-05 09:00": "9:00", "2027-01-05 17:30": "5:30"},
    "2027-03-30 00:30": {"2027-03-27 00:30": "3d|3 days ago", "2027-03-26 23:30": "72h"},
    "2027-03-31 12:00": {"2027-02-28 12:00": "1 month ago|last month", "2024-02-29 00:00": "29 feb"},
    "2027-10-31 12:00": {"2027-10-31 02:30+02:00": "02:30", "2027-10-30 12:00": "1d"},
}


@pytest.fixture(autouse=True)
def in_berlin(time_zone):
    time_zone("CET-1CEST,M3.5.0,M10.5.0/3")


def at(moment):
    return datetime.fromisoformat(moment).timestamp()


@pytest.mark.parametrize(
    ("direction", "now", "typed", "meant"),
    [
        (direction, now, typed, meant)
        for direction, table in ((Direction.FUTURE, FUTURE), (Direction.PAST, PAST))
        for now, meanings in table.items()
        for meant, spellings in meanings.items()
        for typed in spellings.split("|")
    ],
)
def test_what_people_type(direction, now, typed, meant):
    if meant[0].isdigit():
        assert parse_time(typed, at(now), direction) == at(meant)
    else:
        with pytest.raises(InputError, match=meant) as refusal:
            parse_time(typed, at(now), direction)
        assert isinstance(refusal.value, NotATimeError) == ("try" in meant)


def test_an_end_that_has_just_passed_is_not_tomorrows():
    assert parse_end("7am", at(TUESDAY), DAY) == at("2027-01-06 07:00")
    assert parse_end("tomorrow 15:00", at(TUESDAY), DAY) == at("2027-01-06 15:00")
    with pytest.raises(InputError, match="has passed today"):
        parse_end("15:00", at(TUESDAY), DAY)


def test_minutes_are_a_number_a_length_or_an_end():
    typed = ("0", "2.5", "90", "2h", "until 5:30")
    assert [parse_minutes(text, at(TUESDAY), 180) for text in typed] == [0, 2.5, 90, 120, 125]
    for text in ("-1", "181", "nan", "4h", "11pm", ""):
        with pytest.raises(InputError, match="2h"):
            parse_minutes(text, at(TUESDAY), 180)


WORDS = "at in ago next last friday may 5 31st 5:30 24:00 pm night today week 1.5 d z +99 2027-03-02 4/5"


@given(
    st.text()
    | st.text("0123456789-+:/. TZdhmago", max_size=24)
    | st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join),
    st.sampled_from(Direction),
)
def test_junk_is_a_time_or_a_refusal_in_one_line(text, direction):
    try:
        assert isinstance(parse_time(text, at(TUESDAY), direction), float)
    except InputError as error:
        assert "\n" not in str(error)


def test_a_number_of_minutes_that_looks_like_a_time_of_day_is_refused():
    with pytest.raises(InputError, match=r"write 17\.30m or 17:30"):
        parse_minutes("17.30", at(TUESDAY), 180)
    assert [parse_minutes(text, at(TUESDAY), 180) for text in ("0.05", "17.30m")] == pytest.approx(
        [0.05, 17.3]
    )
