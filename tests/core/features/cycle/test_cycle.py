import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.features.battery.reading import State
from tidelamp.core.features.cycle.awareness import Cycle, cycles_walked, spend
from tidelamp.core.features.cycle.feature import Drive, energy_of_time

DOWN, UP, FULL, HOLD = State.DISCHARGING, State.CHARGING, State.FULL, State.HOLDING
SLEEP = "sleep"


def points_counted(*readings):
    drive, energy = Drive(), 0
    for reading in readings:
        if reading == SLEEP:
            drive.slept = True
        else:
            energy += drive.advance(Cycle(), *reading, seconds=0)
    return pytest.approx(energy * 100 / 36)


def down(*percents):
    return [(percent, DOWN) for percent in percents]


def test_cycle_23_has_the_worked_values():
    cycle = Cycle(23)
    assert (cycle.phase_degrees, cycle.trit, cycle.duration_minutes) == (282.684, -1, 144)


def test_trits_follow_the_thirds_of_the_wheel():
    assert [(Cycle(n).phase_degrees, Cycle(n).trit) for n in (0, 1, 2)] == [
        (0, 1),
        (137.508, 0),
        (275.016, -1),
    ]


def test_a_lap_by_timer_takes_18_point_8_hours():
    assert spend(Cycle(), energy_of_time(Cycle(), 18.8 * 3600)) == Cycle(0, 1, 1)
    assert spend(Cycle(), energy_of_time(Cycle(), 18.8 * 3600 - 1))[:2] == (35, 0)


def test_time_left_over_is_spent_at_the_next_cycles_pace():
    assert spend(Cycle(10), energy_of_time(Cycle(10), (89 + 36) * 60)) == Cycle(11, 0, 0.75)


def test_a_remainder_carries_over_and_ten_tenths_finish_a_cycle():
    assert spend(Cycle(35, 0, 0.25), 1.5) == Cycle(1, 1, 0.75)
    cycle = Cycle()
    for _ in range(10):
        cycle = spend(cycle, 0.1)
    assert cycle == Cycle(1, 0, 1)


@given(st.lists(st.floats(0, 100), max_size=30))
def test_no_energy_is_lost_or_made(amounts):
    cycle = Cycle()
    for amount in amounts:
        cycle = spend(cycle, amount)
        assert 0 < cycle.energy_budget <= 1
    assert cycles_walked(cycle) + 1 - cycle.energy_budget == pytest.approx(sum(amounts), abs=1e-6)


@pytest.mark.parametrize(
    ("readings", "points"),
    [
        (down(*range(100, -1, -1)), 100),
        ([*((p, UP) for p in range(100)), (100, FULL)], 100),
        (down(57, 58, 57, 58, 57), 0),
        (down(57, 58, 56), 1),
        (down(6, 9, 6), 0),
        ([(57, DOWN), (58, State.UNKNOWN), (57, DOWN)], 0),
        ([(57, DOWN), (None, State.UNKNOWN), (55, DOWN)], 2),
        (down(80, 70), 10),
        (down(80, 69, 68), 1),
        (down(20, 90, 89), 1),
        ([(80, DOWN), SLEEP, (50, DOWN)], 30),
        ([(80, DOWN), SLEEP, (50, UP)], 30),
        ([(100, FULL), SLEEP, (70, DOWN)], 30),
        ([(50, DOWN), SLEEP, *down(58, 57)], 1),
        ([(50, DOWN), (49, DOWN), (50, UP), (49, UP), (51, UP)], 3),
        ([(80, HOLD), (79, HOLD), (80, HOLD), (79, HOLD)], 0),
    ],
)
def test_only_new_movement_in_the_direction_of_the_state_counts(readings, points):
    assert points_counted(*readings) == points


@pytest.mark.parametrize(
    ("percent", "state", "driver", "energy"),
    [
        (50, DOWN, "battery", 0),
        (50, UP, "battery", 0),
        (100, FULL, "timer", 0.5),
        (80, HOLD, "timer", 0.5),
        (None, None, "timer", 0.5),
    ],
)
def test_the_timer_runs_only_while_no_charge_moves(percent, state, driver, energy):
    drive = Drive()
    spent = drive.advance(Cycle(), percent, state, seconds=30)
    assert (drive.driver, spent) == (driver, energy)


def test_a_battery_that_says_charging_for_ever_hands_over_to_the_timer():
    drive = Drive()
    for _ in range(30):
        drive.advance(Cycle(), 80, UP, seconds=60)
    assert drive.driver == "timer"
