"""Between ticks the sensors' thread looks on its own, and wakes the worker only for news."""

from queue import SimpleQueue

from support.waiting import wait_for
from tidelamp.core.beliefs.event import Bus, Event
from tidelamp.core.beliefs.moment import Timekeeper
from tidelamp.core.engine import sampler as sampler_module
from tidelamp.core.engine.sampler import Sampler, Sensor


def test_every_look_is_published_but_only_a_new_gist_brings_a_tick(monkeypatch):
    monkeypatch.setattr(sampler_module, "LOOK_SECONDS", 0.01)
    readings, bus, news, clock = iter([61.4, 61.2, 60.9, 60.4]), Bus(), SimpleQueue(), Timekeeper()
    inbox = bus.subscribe()
    sensor = Sensor(
        "gauge",
        lambda now: [Event("charge", "gauge", next(readings), now)],
        change_key=lambda events: round(events[0].value),
    )
    sampler = Sampler([sensor], bus, 10, lambda: news.put([event.value for event in inbox.take()[0]]))
    sampler.clock = clock.now
    sampler.sample(clock.now())
    assert news.get(timeout=20) == [61.4, 61.2, 60.9, 60.4]
    sampler.close()


def test_a_check_stands_in_for_a_look_but_never_for_a_ticks_reading(monkeypatch):
    monkeypatch.setattr(sampler_module, "LOOK_SECONDS", 0.01)
    bus, checks, clock = Bus(), SimpleQueue(), Timekeeper()
    inbox = bus.subscribe()

    def check(now):
        sampler.clock = None  # one look is enough
        checks.put(None)
        return [Event("charge", "gauge", "checked", now)]

    def read(now):
        sampler.clock = next(clocks)  # only now, or on a busy machine the look could come first
        return [Event("charge", "gauge", "read", now)]

    clocks = iter([clock.now, None])
    sampler = Sampler([Sensor("gauge", read, change_key=len, check=check)], bus, 10, lambda: None)
    sampler.sample(clock.now())
    checks.get(timeout=20)
    wait_for(lambda: not sampler._busy)
    sampler.sample(clock.now())
    sampler.close()
    assert [event.value for event in inbox.take()[0]] == ["read", "checked", "read"]
