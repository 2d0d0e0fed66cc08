"""From facts to decisions: edges become signals, rules propose, and the authority decides."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..beliefs.notable import NotableEvent
from .authority import Authority, Decision, Impulse, Intention, impulse_for, quiet_reason
from .conditions import CONDITIONS, Facts, trace
from .field import Situation
from .plans import PLANS, intention_of
from .rules import reflect
from .signals import Phrase, Signal, Truth

_TRUTH: dict[bool | None, Truth] = {True: "Y", False: "N", None: "UN"}
_HOLDS = {truth: holds for holds, truth in _TRUTH.items()}
_RULES = [plan.rule for plan in PLANS]
_PLAN_OF_RULE = {rule.id: plan for rule, plan in zip(_RULES, PLANS, strict=True)}


class Deliberation(NamedTuple):
    edges: list[NotableEvent]
    signals: list[Signal]
    decisions: list[Decision]


class _Arrival(NamedTuple):
    ic_id: str
    intention: str
    phrases: tuple[Phrase, ...]
    causes: tuple[str, ...] = ()


class Will:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self._authority = Authority()
        self._postponed: dict[tuple[str, ...], Intention] = {}

    def deliberate(self, facts: Facts, happenings: Iterable[NotableEvent] = ()) -> Deliberation:
        edges, changed = self._edges(facts)
        # One signal for all, so that no rule sees half of a change.
        arrivals = [_Arrival("IC_beliefs", "I_reflect_beliefs", changed)] if changed else []
        for happening in happenings:
            phrases = (Phrase(happening.name, "Y", happening.details),)
            arrivals.append(
                _Arrival("IC_happenings", intention_of(happening.name), phrases, (happening.text,))
            )
            edges.append(happening)

        signals: list[Signal] = []
        intentions = self._no_longer_postponed(facts)
        for ic_id, intention, phrases, causes in arrivals:
            arriving = Signal(f"S_{self.situation.absorbed + 1}", ic_id, intention, phrases)
            absorbed = reflect(self.situation, _RULES, arriving)
            signals += absorbed
            for proposal in absorbed[1:]:
                intentions.append(_intention(proposal.ic_id, proposal.phrases[0].response[1:], causes, facts))
        intentions.sort(key=lambda intention: -intention.impulse.urgency)
        return Deliberation(
            edges, signals, [self._decide(each, facts) for each in intentions if self._stands(each)]
        )

    def saved(self) -> object:
        postponed = [[each.plan.rule.id, each.details, each.causes] for each in self._postponed.values()]
        return {"done": self._authority.saved(), "postponed": postponed}

    def restore(self, saved: Any) -> None:
        self._authority.restore(saved["done"])
        for rule_id, details, causes in saved["postponed"]:
            plan = _PLAN_OF_RULE[rule_id]
            self._postpone(Intention(plan, Impulse(), tuple(details), tuple(causes)))

    def _edges(self, facts: Facts) -> tuple[list[NotableEvent], tuple[Phrase, ...]]:
        edges: list[NotableEvent] = []
        changed: list[Phrase] = []
        for phrase, condition in CONDITIONS.items():
            before = _HOLDS[self.situation.truth(phrase)]
            holds = condition.holds(facts, before)
            if holds == before:
                continue
            value = facts.beliefs[condition.rests_on[0]].current
            shown = () if value is None else (value if isinstance(value, str) else f"{round(value, 2):g}",)
            changed.append(Phrase(phrase, _TRUTH[holds], shown))
            if holds or before:  # learning that all is well is no event
                ended = f"“{phrase}” {'is unknown now' if holds is None else 'no longer holds'}."
                text = condition.says(facts) if holds else ended
                edges.append(NotableEvent(phrase, text, causes=tuple(trace(phrase, facts))))
        return edges, tuple(changed)

    def _stands(self, intention: Intention) -> bool:
        return intention.plan.rule.holds(self.situation)

    def _decide(self, intention: Intention, facts: Facts) -> Decision:
        decision = self._authority.decide(intention, facts)
        if decision.postponed:
            self._postpone(intention)
        return decision

    def _postpone(self, intention: Intention) -> None:
        self._postponed[(intention.plan.action, *intention.details[:1])] = intention

    def _no_longer_postponed(self, facts: Facts) -> list[Intention]:
        if not self._postponed or quiet_reason(facts):
            return []
        waiting, self._postponed = self._postponed.values(), {}
        note = "It had waited for Pause or quiet hours to end."
        return [
            each._replace(impulse=impulse_for(each.plan, facts), causes=(note, *each.causes))
            for each in waiting
        ]


def _intention(rule_id: str, details: tuple[str, ...], causes: tuple[str, ...], facts: Facts) -> Intention:
    plan = _PLAN_OF_RULE[rule_id]
    holding = [phrase for phrase, truth in plan.when.items() if truth == "Y"]
    impulse = impulse_for(plan, facts)
    sentences = [
        f"The rule {rule_id} proposed it, with urgency {impulse.urgency:.2f}.",
        *causes,
        *(CONDITIONS[phrase].says(facts) for phrase in holding),
        *(sentence for phrase in holding for sentence in trace(phrase, facts)),
    ]
    return Intention(plan, impulse, details, tuple(dict.fromkeys(sentences)))
