import random

import pytest

from tidelamp.core.features.battery.wear import Wear, load_wear
from tidelamp.core.formats.times import DAY, HOUR

START = 1_741_000_000  # 3 March 2025


def wear_of(store, days):
    """Each day is its number, its Wh and its health."""
    rows = [(START + day * DAY + hour * HOUR, wh, health) for day, wh, health in days for hour in (0, 5)]
    with store.transaction() as connection:
        connection.executemany("INSERT INTO battery_samples VALUES (?, 50, 'full', NULL, ?, ?)", rows)
    return load_wear(store, START + 2000 * DAY)


def worn(day):
    """The share that is left, at a tenth a year."""
    return 1 - day / 3652.5


@pytest.mark.parametrize(
    "figures",
    [
        lambda day: (50 * worn(day), None),
        lambda day: (None, 90 * worn(day)),
        lambda day: (50 * worn(day), 90 * worn(day) if day > 300 else None),
        lambda day: (50 * worn(day) if day > 300 else None, 90 * worn(day)),
    ],
    ids=["Wh", "health", "an import in Wh first", "an import of health first"],
)
@pytest.mark.parametrize("step", [1, 7])
def test_a_steady_loss_is_found_in_any_unit(store, figures, step):
    wear = wear_of(store, [(day, *figures(day)) for day in range(0, 730, step)])
    assert wear == (pytest.approx(20, abs=1.5), START, pytest.approx(10, abs=0.2))


def test_noise_and_stray_readings_hardly_move_it(store):
    chance, strays = random.Random(1), {0: 3, 2: 0.1, 200: 2, 363: 0.5}
    days = [(day, 50 * worn(day) * chance.gauss(1, 0.006) * strays.get(day, 1), None) for day in range(366)]
    lost, _, pace = wear_of(store, days)
    assert (lost, pace) == pytest.approx((10, 10), abs=1)


@pytest.mark.parametrize("new_wh", [57, 30])
def test_another_battery_starts_afresh(store, new_wh):
    old = [(day, 50 * worn(day), None) for day in range(300)]
    assert wear_of(store, old + [(300 + day, new_wh * worn(day), None) for day in range(30)]) is None
    wear = wear_of(store, [(300 + day, new_wh * worn(day), None) for day in range(30, 200)])
    assert (wear.since, wear.percent_per_year) == (START + 300 * DAY, pytest.approx(10, abs=0.2))


@pytest.mark.parametrize(
    "days",
    [
        [],
        [(day, None, None) for day in range(200)],
        [(day, 50 * worn(day), None) for day in range(50)],
        [(0, 50, None), (400, 45, None)],
        [(day, 50 * worn(day), None) for day in [0, *range(300, 320)]],
        [(day, 50 * worn(day), None) for day in range(1990, 2200)],
        [(day, 50, None) if day < 190 else (day, None, 45) for day in range(200)],
    ],
    ids=["none", "no capacity", "short", "two days", "one early day", "future", "units with no scale"],
)
def test_it_is_silent_until_the_history_supports_it(store, days):
    assert wear_of(store, days) is None


def test_a_gauge_that_creeps_up_has_lost_nothing(store):
    wear = wear_of(store, [(day, 50 + day / 200, None) for day in range(100)])
    assert wear.as_json() == {
        "capacity_lost_percent": 0,
        "since": "2025-03-03T11:06:40Z",
        "percent_per_year": 0,
    }
    assert wear.in_words() == "Lost less than 1% of its capacity since March 2025"


def test_years_of_history_give_the_same_pace(store):
    wear = wear_of(store, [(day, 50 * worn(day / 2), None) for day in range(1900)])
    assert wear == (pytest.approx(26, abs=0.5), START, pytest.approx(5, abs=0.1))


def test_the_sentence():
    assert Wear(4.2, START, 5.4).in_words() == "Lost 4% of its capacity since March 2025, about 5% a year"


def test_rows_with_no_capacity_among_the_trays_own_hide_nothing(store):
    with store.transaction() as connection:
        rows = [(START + day * DAY - 40,) for day in range(365)]
        connection.executemany("INSERT INTO battery_samples VALUES (?, 50, 'full', NULL, NULL, NULL)", rows)
    wear = wear_of(store, [(day, 50 * worn(day), None) for day in range(365)])
    assert wear.percent_per_year == pytest.approx(10, abs=0.2)


def test_a_large_loss_over_years_with_no_readings_is_wear(store):
    wear = wear_of(store, [(day, 50 * worn(day), None) for day in (*range(30), *range(1100, 1130))])
    assert wear == (pytest.approx(31, abs=1), START, pytest.approx(10, abs=0.2))
