import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.features.battery.forecast.forecaster import Forecast, Forecaster
from tidelamp.core.features.battery.reading import Sample, State


class Laptop:
    """A 50 Wh battery with a gauge of whole points, watched by a forecaster."""

    def __init__(self, percent=95.0, *, watts=False, every=15):
        self.forecaster, self.time, self.percent = Forecaster(), 1_700_000_000.0, percent
        self.watts, self.every = watts, every

    def look(self, state=State.DISCHARGING, *, percent=None, rate=None, limit=None):
        shown = math.ceil(self.percent - 1e-9) if percent is None else percent
        watts = rate / 2 if rate and self.watts else None
        return self.forecaster.observe(Sample(self.time, shown, state, watts, 50, None, limit))

    def use(self, minutes, rate, state=State.DISCHARGING, limit=None):
        forecasts = []
        for _ in range(minutes * 60 // self.every):
            self.time += self.every
            self.percent += rate * self.every / 3600 * (1 if state is State.CHARGING else -1)
            forecasts.append(self.look(state, rate=rate, limit=limit))
        return forecasts

    def accustomed(self, rate=10):
        for _ in range(3):
            self.use(240, rate)
            self.time, self.percent = self.time + 36000, 95.0
            self.look(State.FULL)
        return self

    def lasts_at(self, rate):
        return pytest.approx(60 * self.percent / rate, rel=0.12)


def test_with_nothing_to_go_on_there_is_no_answer():
    assert Laptop().use(2, 10)[-1] == Forecast()


def test_watts_answer_at_the_first_sample():
    laptop = Laptop(80, watts=True)
    first = laptop.look(rate=20)
    assert first.minutes_left == pytest.approx(240, rel=0.03)
    assert first.minutes_low < 0.7 * first.minutes_left < 0.7 * first.minutes_high


def test_the_usual_rate_answers_at_the_first_sample():
    laptop = Laptop().accustomed()
    first = laptop.look()
    assert (first.minutes_left, first.usual_percent_per_hour) == (laptop.lasts_at(10), 10)


@pytest.mark.parametrize("every", [15, 60, 300, 1200])
@pytest.mark.parametrize("watts", [False, True])
def test_any_spacing_gives_the_same_answer(every, watts):
    laptop = Laptop(watts=watts, every=every)
    assert laptop.use(120, 15)[-1].minutes_left == laptop.lasts_at(15)


@pytest.mark.parametrize("watts", [False, True])
def test_under_steady_load_the_time_of_day_holds_still(watts):
    forecasts = Laptop(watts=watts).accustomed().use(400, 10)[40:]
    ends = [tick / 4 + forecast.minutes_left for tick, forecast in enumerate(forecasts)]
    assert max(abs(a - b) for a, b in pairwise(ends)) < 1


@pytest.mark.parametrize(("rate", "minutes"), [(30, 25), (20, 45), (5, 90), (150, 15), (230, 12)])
def test_a_load_that_persists_is_believed(rate, minutes):
    laptop = Laptop().accustomed()
    assert laptop.use(minutes, rate)[-1].minutes_left == laptop.lasts_at(rate)


def test_a_burst_counts_for_more_near_empty():
    def share_of_usual_answer(minutes_before):
        laptop = Laptop().accustomed()
        laptop.use(minutes_before, 10)
        return laptop.use(8, 30)[-1].minutes_left / (6 * laptop.percent)

    assert share_of_usual_answer(460) < 0.45 < 0.55 < share_of_usual_answer(60)


def sleep(laptop):
    laptop.time, laptop.percent = laptop.time + 8 * 3600, laptop.percent - 4


def nap(laptop):
    laptop.time += 600


def clock_steps_back(laptop):
    laptop.time -= 3 * 3600


def charged_in_a_gap(laptop):
    laptop.time, laptop.percent = laptop.time + 3600, 90


def tumble(laptop):
    laptop.percent -= 5


def wobble(laptop):
    laptop.look(percent=laptop.percent + 3)


def blank_rows(laptop):
    assert laptop.look(State.UNKNOWN, percent=0).minutes_left is None
    assert laptop.look(percent=0).minutes_left is None


def plug_flicker(laptop):
    laptop.look(State.CHARGING)


@pytest.mark.parametrize("watts", [False, True])
@pytest.mark.parametrize(
    "glitch", [sleep, nap, clock_steps_back, charged_in_a_gap, tumble, wobble, blank_rows, plug_flicker]
)
def test_glitches_leave_the_rate_alone(glitch, watts):
    laptop = Laptop(watts=watts)
    laptop.use(62, 12)
    glitch(laptop)
    for _ in range(20):
        assert laptop.use(1, 12)[-1].minutes_left == laptop.lasts_at(12)


def test_a_gauge_that_moves_in_fives():
    forecaster = Forecaster()
    for tick in range(481):
        forecast = forecaster.observe(Sample(15 * tick, 90 - tick // 80 * 5, State.DISCHARGING))
    assert forecast.minutes_left == pytest.approx(240, rel=0.1)


def test_a_useless_first_power_figure_is_soon_forgotten():
    laptop = Laptop(watts=True)
    assert laptop.look(rate=0.4).minutes_left is None
    assert laptop.use(1, 12)[-1].minutes_left == laptop.lasts_at(12)


@pytest.mark.parametrize("factor", [0.1, 10])
def test_watts_in_the_wrong_unit_give_way_to_the_charge(factor):
    forecaster = Forecaster()
    for tick in range(240):
        forecast = forecaster.observe(Sample(15 * tick, 90 - tick // 12, State.DISCHARGING, 10 * factor, 50))
    assert forecast.minutes_left == pytest.approx(210, rel=0.1)


def test_high_drain_needs_a_sustained_load_and_ends_once():
    laptop = Laptop().accustomed()
    assert not any(f.unusually_high for f in laptop.use(60, 10) + laptop.use(4, 40) + laptop.use(60, 10))
    heavy = laptop.use(30, 35) + laptop.use(20, 18) + laptop.use(20, 25) + laptop.use(60, 10)
    assert sum(a.unusually_high != b.unusually_high for a, b in pairwise(heavy)) == 2
    assert heavy[119].drain_percent_per_hour > 25


def test_no_high_drain_before_the_usual_is_known():
    laptop = Laptop()
    assert not any(f.unusually_high for f in laptop.use(30, 5) + laptop.use(40, 40))


def test_full_by_slows_near_the_top_and_stops_at_a_limit():
    to_limit = Laptop(20).use(20, 60, State.CHARGING, limit=60)[-1]
    assert (to_limit.minutes_to_full, to_limit.minutes_left) == (pytest.approx(20, abs=1), None)
    assert 90 < Laptop(20).use(20, 60, State.CHARGING)[-1].minutes_to_full < 130


ODD_SAMPLES = st.tuples(
    st.sampled_from([0, 1, 15, 60, 600, 90000, -5000]),
    st.floats(0, 100) | st.integers(48, 52),
    st.sampled_from([*State, *[State.DISCHARGING] * 5]),
    st.none() | st.floats(0, 300),
)


@given(st.lists(ODD_SAMPLES, min_size=10, max_size=80))
def test_any_samples_give_finite_ordered_figures(rows):
    forecaster, time = Forecaster(), 0
    for seconds, percent, state, watts in rows:
        time += seconds
        forecast = forecaster.observe(Sample(time, percent, state, watts, 50))
        assert all(0 <= figure < 100_000 for figure in forecast if figure)
        assert (
            forecast.minutes_left is None
            or forecast.minutes_low <= forecast.minutes_left <= forecast.minutes_high
        )


@pytest.mark.parametrize(("state", "noise"), [(State.DISCHARGING, -0.001), (State.CHARGING, 0.001)])
def test_noise_in_the_gauge_gives_no_forecast_of_weeks(state, noise):
    forecaster = Forecaster()
    forecasts = [forecaster.observe(Sample(60 * n, 65 + noise * n, state)) for n in range(5)]
    assert {(each.minutes_left, each.minutes_to_full) for each in forecasts} == {(None, None)}


def test_a_jump_of_the_gauge_on_the_first_day_leaves_the_answer_from_power():
    laptop = Laptop(80, watts=True)
    laptop.use(1, 20)
    laptop.percent -= 9
    assert all(forecast.minutes_left == laptop.lasts_at(20) for forecast in laptop.use(1, 20))


@pytest.mark.parametrize("start", [100, 80])
@pytest.mark.parametrize("lingers", [0, 30, 90])
@pytest.mark.parametrize("refreshes", [1, 10, 40, 60])
def test_a_fine_gauge_that_starts_late_and_refreshes_seldom_leaves_the_first_answers_steady(
    start, lingers, refreshes
):
    forecaster, ends = Forecaster(), []
    for second in range(0, 900, 15):
        drained_seconds = max(0, second - lingers) // refreshes * refreshes
        percent = round(start - 20 * drained_seconds / 3600, 2)
        forecast = forecaster.observe(Sample(second, percent, State.DISCHARGING, 10, 50))
        ends.append(second / 60 + forecast.minutes_left)
    assert ends == pytest.approx([3 * start] * len(ends), rel=0.1)


def test_a_short_history_gives_way_sooner_than_a_long_one():
    short, long = Laptop().accustomed(), Laptop().accustomed().accustomed().accustomed()
    answers = [laptop.use(40, 13)[-1].minutes_left for laptop in (short, long)]
    assert 60 * short.percent / 13 * 0.97 < answers[0] < 0.98 * answers[1]
