from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.errors import InputError
from tidelamp.core.features.journal.since import parse_since

TUESDAY = datetime.fromisoformat("2026-03-31T00:30+02:00").timestamp()  # clocks went forward on Sunday


@pytest.mark.parametrize(
    ("spellings", "meant"),
    [
        (["today", " Today ", "tuesday", "0:00"], "2026-03-31T00:00+02:00"),
        (["yesterday", "Mon", "this week", "30/03/2026", "3/30/2026"], "2026-03-30T00:00+02:00"),
        (["sunday", "last sunday", "29 March", "Mar 29th, 2026"], "2026-03-29T00:00+01:00"),
        (["last tuesday", "2026-03-24", "2026/3/24", "20260324"], "2026-03-24T00:00+01:00"),
        (
            ["yesterday 14:00", "monday at 2pm", "2026-03-30 14:00", "2026-03-30T12:00Z"],
            "2026-03-30T14:00+02:00",
        ),
        (["2 hours ago", "2h", "120 min", "1h60m", "1.5 hrs, 30 minutes ago"], "2026-03-30T22:30+02:00"),
        (["3d", "3 days ago"], "2026-03-28T00:30+02:00"),
        (["a week ago", "last week", "1w"], "2026-03-24T00:30+02:00"),
        (["this month", "march", "2026-03"], "2026-03-01T00:00+01:00"),
        (["2 sept", "Septem 2nd", "2nd sep 2025"], "2025-09-02T00:00+02:00"),
        (["2026.2.1", "2026-02-01", "20260201", "2026.2"], "2026-02-01T00:00+01:00"),
        (["december"], "2025-12-01T00:00+01:00"),
    ],
)
def test_spellings_in_local_time(berlin, spellings, meant):
    read = {spelling: parse_since(spelling, TUESDAY) for spelling in spellings}
    assert read == dict.fromkeys(spellings, datetime.fromisoformat(meant).timestamp())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "3",
        "-3d",
        "3 fortnights",
        "2026-02-30",
        "25:00",
        "3d x",
        "junk",
        "3 monday",
        "march 40",
        "1/2/26",
    ],
)
def test_nonsense_is_refused_with_examples(text):
    with pytest.raises(InputError, match="try today, yesterday"):
        parse_since(text, TUESDAY)


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(InputError, match="2026-02-01 or 2026-01-02"):
        parse_since("01/02/2026", TUESDAY)


@given(st.text() | st.text("0123456789-:/. TZdhmago", max_size=24))
def test_junk_is_a_time_or_a_refusal(text):
    try:
        assert isinstance(parse_since(text, TUESDAY), float)
    except InputError as error:
        assert "\n" not in str(error)
