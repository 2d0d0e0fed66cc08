"""How long the tray's shares stand, on a clock that the test turns by hand."""

import pytest

from tidelamp.core.beliefs.moment import Moment
from tidelamp.core.features.drain import monitor
from tidelamp.core.features.drain.shares import Sweep
from tidelamp.core.formats.times import MINUTE


@pytest.fixture
def span_after(monkeypatch):
    """The seconds that the shares cover, if there are any, at a look so much later."""
    watcher, now = monitor.ProcessMonitor(), Moment(1000, 1000, 0)
    monkeypatch.setattr(monitor, "sweep", lambda _: Sweep(now.awake, {}, {}))

    def look(seconds, *, asked=True, asleep=False):
        nonlocal now
        now = now.after(seconds, asleep=asleep)
        shares = watcher.look(now, {}, busy=False, asked=asked).shares
        return shares and shares.seconds

    return look


def test_a_sweep_that_comes_too_soon_changes_nothing(span_after):
    assert [span_after(seconds) for seconds in (0, 0.25, 0.75, 0.25, 2)] == [None, None, 1, 1, 2.25]


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize(("seconds", "asleep"), [(5 * MINUTE, False), (2 * MINUTE, True)])
def test_shares_end_with_age_or_sleep_and_never_span_it(span_after, seconds, asleep, asked):
    assert [span_after(0), span_after(1), span_after(MINUTE, asked=False)] == [None, 1, 1]
    assert span_after(seconds, asked=asked, asleep=asleep) is None
    assert span_after(2) == (2 if asked else None)
