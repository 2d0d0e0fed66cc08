"""Rules: a condition on the situation, and a pure function whose result is reflected as a new signal."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from .field import Situation
from .signals import Phrase, Signal, Truth


class Rule(NamedTuple):
    """Fires when its condition starts to hold, and again whenever one of `intentions` arrives while it does.

    The condition is that each phrase has its value in `when` and that each of `intentions` has been seen.
    `UN` satisfies neither `Y` nor `N`.
    """

    id: str
    when: Mapping[str, Truth]
    reflects: str  # the intention of the signal that it sends
    compute: Callable[[Situation], Iterable[Phrase]] = lambda _: ()
    intentions: tuple[str, ...] = ()

    def holds(self, situation: Situation) -> bool:
        return all(situation.truth(phrase) == truth for phrase, truth in self.when.items()) and all(
            map(situation.has_seen, self.intentions)
        )


def reflect(situation: Situation, rules: Sequence[Rule], signal: Signal) -> list[Signal]:
    """Absorb `signal` and whatever the rules send in return; the result lists them all, in order.

    A rule fires at most once in a call, so rules that feed each other still come to rest.
    """
    absorbed: list[Signal] = []
    waiting = deque([signal])
    unfired = list(rules)
    while waiting:
        current = waiting.popleft()
        held_before = [rule.holds(situation) for rule in unfired]
        situation.absorb(current)
        absorbed.append(current)
        for rule, held in list(zip(unfired, held_before, strict=True)):
            if rule.holds(situation) and (not held or current.intention in rule.intentions):
                unfired.remove(rule)
                number = situation.absorbed + len(waiting) + 1
                waiting.append(Signal(f"S_{number}", rule.id, rule.reflects, tuple(rule.compute(situation))))
    return absorbed
