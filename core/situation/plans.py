"""All that Tidelamp does unasked: the rule that proposes each action, and the terms it is held to."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..text import one_line
from ..times import HOUR, MINUTE, local_clock
from . import conditions as is_
from .conditions import Facts
from .field import Situation
from .rules import Rule
from .signals import Phrase, Truth

# Things that happen rather than hold. Each arrives as a signal of its own, with details in its phrase.
REMINDER_DUE = "a reminder came due"
APPROVAL_ASKED = "an agent asked for approval"
ATTENTION_REQUESTED = "attention was requested"
SCAN_REQUESTED = "a scan was requested"
FIRST_RUN = "the icon first appeared"

PROPOSAL = "an action was proposed"
SCAN_PATTERNS = "scan_patterns"

Details = tuple[str, ...]


class Notice(NamedTuple):
    title: str
    body: str


class Plan(NamedTuple):
    action: str
    aim: str  # completes "Tidelamp meant to …"
    when: Mapping[str, Truth]
    switch: str | None  # the setting that must be on
    notice: Callable[[Facts, Details], Notice] | None = None  # `None`: the action is silent
    occasion: str | None = None  # the happening that sets it off, if not a change in `when`
    episode: str | None = None  # a field of `Episodes`: it is done once in each
    rest_seconds: float = 0  # the least time between two
    also_covers: str | None = None  # an action that this one makes pointless
    waits_for_quiet_to_end: bool = True
    vital: bool = False  # neither Pause nor quiet hours hold it back
    needs_mains: bool = False

    @property
    def rule(self) -> Rule:
        def propose(situation: Situation) -> list[Phrase]:
            details = situation.response(self.occasion) if self.occasion else ()
            return [Phrase(PROPOSAL, "Y", (self.action, *details))]

        intentions = (intention_of(self.occasion),) if self.occasion else ()
        name = f"{self.action}_on_request" if self.occasion == SCAN_REQUESTED else self.action
        return Rule(f"IC_{name}", self.when, f"I_{self.action}", propose, intentions)


def intention_of(occasion: str) -> str:
    return "I_reflect_" + occasion.replace(" ", "_")


def _battery_notice(title: str, advice: str = "") -> Callable[[Facts, Details], Notice]:
    def notice(facts: Facts, _: Details) -> Notice:
        minutes = facts.forecast.minutes_left
        lasts = (
            f"Lasts until about {local_clock(facts.now + minutes * MINUTE, facts.now)}. " if minutes else ""
        )
        said = "The charger or its cable may be too weak." if facts.on_mains and facts.draining else advice
        return Notice(title if facts.charge is None else f"{title}: {facts.charge:.0f}%", lasts + said)

    return notice


def _high_drain_notice(facts: Facts, details: Details) -> Notice:
    return _battery_notice("Draining fast", is_.CONDITIONS[is_.HIGH_DRAIN].says(facts))(facts, details)


def _reminder_notice(_: Facts, details: Details) -> Notice:
    name, text = map(one_line, details)
    return Notice(f"Reminder: {name}", text)


def _approval_notice(_: Facts, details: Details) -> Notice:
    agent, project = map(one_line, details)
    return Notice(f"{agent} is waiting for you", f"It needs approval in {project or 'its project'}.")


def _attention_notice(_: Facts, details: Details) -> Notice:
    return Notice("An agent asks for your attention", f"Asked by {one_line(details[0])}.")


def _welcome_notice(_facts: Facts, _details: Details) -> Notice:
    return Notice(
        "Welcome to Tidelamp",
        "The lamp's level is your charge, and its colour steps through 36 as that moves. "
        "Open its menu to log a pulse, or to have it start at login.",
    )


PLANS = (
    Plan(
        "warn_critical",
        "warn that the battery is critical",
        {is_.CRITICAL: "Y", is_.DRAINING: "Y"},
        "alerts.battery",
        _battery_notice("Battery critical", "Plug in now."),
        episode="discharge",
        also_covers="warn_low",
        vital=True,
    ),
    Plan(
        "warn_low",
        "warn that the battery is low",
        {is_.LOW: "Y", is_.DRAINING: "Y", is_.CRITICAL: "N"},
        "alerts.battery",
        _battery_notice("Battery low", "Plug in soon."),
        episode="discharge",
    ),
    Plan(
        "warn_weak_charger",
        "warn that the charger cannot keep up",
        {is_.WEAK_CHARGER: "Y", is_.NEARLY_FULL: "N"},
        "alerts.weak_charger",
        _battery_notice("Plugged in, but still draining"),
        episode="discharge",
        rest_seconds=HOUR,
    ),
    Plan(
        "warn_high_drain",
        "warn of unusual drain",
        {is_.HIGH_DRAIN: "Y", is_.DRAINING: "Y", is_.LOW: "N", is_.CRITICAL: "N"},
        "alerts.high_drain",
        _high_drain_notice,
        episode="discharge",
    ),
    Plan(
        "say_charged",
        "say that the charge reached your level",
        {is_.CHARGED: "Y", is_.ON_MAINS: "Y", is_.DRAINING: "N"},
        "alerts.charged",
        _battery_notice("Battery charged", "You can unplug."),
        episode="charge",
    ),
    Plan(
        "remind",
        "show a reminder",
        {},
        "schedules.enabled",
        _reminder_notice,
        occasion=REMINDER_DUE,
    ),
    Plan(
        "say_agent_waits",
        "say that an agent waits for approval",
        {},
        "alerts.agent_waiting",
        _approval_notice,
        occasion=APPROVAL_ASKED,
        waits_for_quiet_to_end=False,
    ),
    Plan(
        "ask_attention",
        "pass on an agent's request for attention",
        {},
        "alerts.agent_waiting",
        _attention_notice,
        occasion=ATTENTION_REQUESTED,
        rest_seconds=10 * MINUTE,
        waits_for_quiet_to_end=False,
    ),
    Plan("welcome", "welcome you", {}, None, _welcome_notice, occasion=FIRST_RUN),
    Plan(
        SCAN_PATTERNS,
        "scan the workspace for patterns while you are away",
        {is_.AWAY: "Y", is_.ON_MAINS: "Y"},
        "patterns.scan_when_away",
        rest_seconds=6 * HOUR,
        needs_mains=True,
    ),
    Plan(
        SCAN_PATTERNS,
        "scan the workspace for patterns, as an agent asked",
        {},
        None,
        occasion=SCAN_REQUESTED,
        rest_seconds=10 * MINUTE,
        needs_mains=True,
    ),
)

# What an agent may ask for: the happening that the request is, and what the action does.
REQUESTABLE = {
    "ask_attention": (ATTENTION_REQUESTED, "notify the user that you need them, if they have opted in"),
    SCAN_PATTERNS: (SCAN_REQUESTED, "scan the active workspace for repeated code, unless on battery"),
}
