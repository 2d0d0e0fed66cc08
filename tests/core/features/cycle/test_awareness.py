from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core import UnifiedAwarenessClock
from tidelamp.core.features.cycle.awareness import injection


def clock_after(names=(), changes=0, violations=0, **options):
    clock = UnifiedAwarenessClock(**options)
    for name in names:
        clock.record_interaction("tool", name)
    for number in range(changes):
        clock.record_ontology_change("edit", ["a.py"], sheaf_violated=number < violations)
    return clock


def test_the_worked_example():
    lamp = UnifiedAwarenessClock(seed=41)
    lamp.record_interaction("action", "deploy", trit=1)
    lamp.record_ontology_change("rename", ["old.py", "new.py"], sheaf_violated=True)
    now = lamp.tick(energy_delta=0.25)
    assert (now.cycle.cycle_id, now.cycle.phase_degrees, now.cycle.energy_budget) == (5, 327.54, 0.75)
    assert (now.interaction_entropy, now.gf3_balanced, now.trits) == (0.0, True, (-1, -1, -1))
    assert lamp.interactions[0].trit == 1


@pytest.mark.parametrize(
    ("names", "bits", "trit"),
    [
        ("", None, 0),
        ("aaab", 0.811, -1),
        ("ab", 1, 0),
        ("aabbcdef", 2.5, 0),
        ("abcdef", 2.585, 1),
        ("abcdef" + "z" * 100, 0, -1),
    ],
)
def test_entropy_is_taken_over_the_last_hundred_names(names, bits, trit):
    now = clock_after(names).tick()
    assert (now.interaction_entropy, now.trits[1]) == (pytest.approx(bits, abs=0.001), trit)


@pytest.mark.parametrize(
    ("changes", "violations", "trit"),
    [(0, 0, 0), (4, 0, 0), (5, 0, 1), (10, 1, 1), (10, 2, 0), (10, 3, 0), (10, 4, -1)],
)
def test_reconfiguration(changes, violations, trit):
    assert clock_after(changes=changes, violations=violations).tick().trits[2] == trit


def test_changes_end_with_their_cycle_unless_a_window_keeps_them():
    assert clock_after(changes=5).tick(1).structural_changes == 0
    windowed = clock_after(changes=5, min_window_seconds=1800)
    assert windowed.tick(1, at=1799).structural_changes == 5
    assert windowed.tick(0, at=1800).structural_changes == 0


def test_nine_of_27_states_balance_and_an_injection_mends_the_rest():
    states = list(product((-1, 0, 1), repeat=3))
    assert sum(injection(state) is None for state in states) == 9
    assert all((sum(state) + (injection(state) or 0)) % 3 == 0 for state in states)
    assert (UnifiedAwarenessClock(0).tick().injection, UnifiedAwarenessClock(2).tick().injection) == (
        "MINUS",
        "PLUS",
    )


@given(st.text("abcdefgh", max_size=30), st.integers(0, 9), st.integers(0, 9), st.integers(0, 80))
def test_every_finished_cycle_is_a_balanced_group(names, changes, violations, energy):
    finished = clock_after(names, changes, violations).tick(energy).finished
    assert [group.cycle.cycle_id for group in finished] == [n % 36 for n in range(energy)]
    assert all(sum(group.trits) % 3 == 0 for group in finished)


@pytest.mark.parametrize("energy", [-0.1, float("nan"), float("inf")])
def test_impossible_energy_is_refused_and_changes_nothing(energy):
    clock = UnifiedAwarenessClock()
    with pytest.raises(ValueError, match="energy_delta"):
        clock.tick(energy)
    assert clock.cycle.energy_budget == 1


@pytest.mark.parametrize("trit", [2, 0.5, "1", None, True])
def test_a_tag_that_is_no_trit_is_refused(trit):
    with pytest.raises(ValueError, match="trit must be"):
        UnifiedAwarenessClock().record_interaction("action", "deploy", trit=trit)


def test_a_huge_tick_is_arithmetic_not_a_walk():
    assert UnifiedAwarenessClock().tick(36e9 + 5).cycle[:2] == (5, 10**9)
