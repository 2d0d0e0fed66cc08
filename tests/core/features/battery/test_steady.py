from tidelamp.core.features.battery.forecast.forecaster import Forecast
from tidelamp.core.features.battery.state import SteadyForecast


def shown(*forecasts):
    steady, figures = SteadyForecast(), []
    for minutes, rate in forecasts:
        steady = steady.after(Forecast(minutes, drain_percent_per_hour=rate), now=0)
        figures.append((steady.empty_at and steady.empty_at / 60, steady.drain_percent_per_hour))
    return figures


def test_a_forecast_that_wavers_at_a_rounding_boundary_shows_one_figure():
    assert shown((242, 19.6), (243, 19.4), (242, 19.6), (244, 19.2)) == [(240, 20)] * 4


def test_a_real_change_shows_at_once():
    assert shown((240, 20), (251, 19), (120, 40), (115, 42)) == [(240, 20), (250, 19), (120, 40), (115, 42)]


def test_the_last_half_hour_is_given_to_the_minute():
    assert shown((31, 20), (28, 20), (27.4, 20), (26.8, 20)) == [(30, 20), (28, 20), (28, 20), (27, 20)]


def test_nothing_is_held_once_there_is_no_forecast():
    assert shown((242, 20), (None, None), (243, 19.4)) == [(240, 20), (None, None), (245, 19)]
