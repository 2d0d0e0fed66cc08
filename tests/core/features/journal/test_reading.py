import pytest

from support.journals import NOW
from tidelamp.core.features.journal.entries import format_entry
from tidelamp.core.features.journal.reading import (
    Thresholds,
    Weights,
    chrono_at,
    compute_reading,
    label_of,
    rhythm_of,
    strength_of,
)
from tidelamp.core.formats.times import DAY, HOUR
from tidelamp.core.store.settings import Settings


def reading(pulses=(), sampled_at=None, energy=0.0, **tables):
    chosen = {
        f"coherence.{name}.{key}": value for name in tables for key, value in tables[name]._asdict().items()
    }
    return compute_reading(NOW, pulses, sampled_at, energy, Settings(chosen))


def test_the_models_worked_sum():
    strength = strength_of((0.995, 0.065, 0.013, 0.083), Weights())
    assert (strength, label_of(strength, Thresholds())) == (0.524, "COHERENT")


def test_a_single_pulse_gives_rhythm_0_014():
    assert reading([NOW - HOUR]).to_json()["components"]["rhythm"] == 0.014


def test_the_worked_json_and_journal_line():
    worked = reading([NOW - 42 * HOUR - day * DAY for day in range(15)], energy=0.25)
    assert worked.to_json() == {
        "strength": 0.539,
        "label": "COHERENT",
        "components": {
            "recency": 0.75,
            "energy_24h": 0.25,
            "rhythm": 0.176,
            "chrono_utc": 0.75,
            "hours_since_last_pulse": 42.0,
        },
        "sampled_at": "2026-03-02T09:41:07Z",
    }
    assert format_entry(worked, "optional note") == (
        "## 2026-03-02T09:41:07Z | COHERENT 0.539 | recency=0.75 energy=0.25 rhythm=0.18 chrono=0.75"
        " — optional note"
    )


def test_with_no_pulse_and_no_sample_hours_is_9999():
    assert (reading().hours_since_last_pulse, reading().recency) == (9999, 0)


@pytest.mark.parametrize(("hours", "recency"), [(0, 1), (84, 0.5), (168, 0), (500, 0)])
def test_recency_falls_over_a_week(hours, recency):
    assert reading([NOW - hours * HOUR]).recency == recency


def test_the_newer_of_journal_and_sample_is_the_last_pulse_but_a_sample_adds_no_rhythm():
    assert reading([NOW - 5 * HOUR], NOW - 2 * HOUR).hours_since_last_pulse == 2
    assert reading([NOW - HOUR], NOW - 2 * HOUR).hours_since_last_pulse == 1
    assert reading([], NOW).rhythm == 0


def test_the_future_does_not_count_but_a_clock_slightly_ahead_does():
    assert reading([NOW + HOUR], NOW + HOUR) == reading()
    assert reading([NOW + 20]).recency == 1


def test_rhythm_counts_thirty_days_and_stops_at_one():
    assert reading([NOW - 29 * DAY, NOW - 31 * DAY]).rhythm == rhythm_of(1)
    assert rhythm_of(269) < rhythm_of(270) == rhythm_of(5000) == 1


@pytest.mark.parametrize(("hour", "chrono"), [(0.9, 0), (1, 0.083), (9.99, 0.75), (12.5, 1), (23.9, 0.083)])
def test_chrono_uses_the_whole_utc_hour(hour, chrono):
    assert round(chrono_at(400 * DAY + hour * HOUR), 3) == chrono


def test_each_label_begins_at_its_threshold():
    labels = [label_of(strength, Thresholds()) for strength in (0.199, 0.2, 0.499, 0.5, 0.799, 0.8)]
    assert labels == ["DORMANT", "STIRRING", "STIRRING", "COHERENT", "COHERENT", "RESONANT"]


def test_weights_and_thresholds_come_from_the_settings():
    custom = reading(energy=0.4, weights=Weights(0, 1, 0, 0), thresholds=Thresholds(0.1, 0.2, 0.3))
    assert (custom.strength, custom.label) == (0.4, "RESONANT")
