"""Words the notifications of what agents need. `attention` decides when to show each, and for which runs."""

from functools import partial

from ...engine.alerts import Alert, Details, Notice
from ...engine.menu import Action
from ...engine.notice import Rewording
from ...engine.snapshot import Snapshot
from ...formats.text import count_of, one_line
from ...formats.times import MINUTE, span_in_words
from ...store.settings import Setting
from .runs import WANTS, AgentsState, Need, Reason, place_of

ASKED = "an agent asked for approval"
FINISHED = "an agent finished"
RETURNED = "the user came back to agents"

_MOST_LINES = 5
_REWORD = "list only the agents that still need you"

WAITING_SWITCH = Setting(
    "alerts.agent_waiting",
    True,
    "An agent needs your approval, or asks a question.",
    "An agent needs approval or asks",
    "Alerts",
)
FINISHED_SWITCH = Setting(
    "alerts.agent_finished",
    True,
    "An agent fails, or finishes a turn that took over a minute.",
    "An agent finishes a long turn",
    "Alerts",
)


def switch_for(need: Need) -> Setting[bool]:
    return WAITING_SWITCH if need.run.is_blocked else FINISHED_SWITCH


def fewer_since(occasion: str) -> str:
    """Return the occasion for rewording a notification, once some of its agents no longer need the user."""
    return f"fewer remain since {occasion}"


def _alerts(name: str, aim: str, occasion: str, switch: Setting[bool] | None, title: str = "") -> list[Alert]:
    """Return the alert for an occasion, and the alert that rewords its notification."""

    def told(snapshot: Snapshot) -> list[Need]:
        return [need for need in snapshot.of(AgentsState).needs if need.told_by == occasion]

    def notice(snapshot: Snapshot, _: Details) -> Notice:
        return _notice(told(snapshot), title)

    def reworded(snapshot: Snapshot, details: Details) -> Notice:
        return Rewording(*notice(snapshot, details))

    def stands(snapshot: Snapshot, _: Details) -> bool:
        return bool(told(snapshot))

    alert = partial(Alert, name, switch=switch, stands=stands, identity=lambda _: ())
    return [
        alert(aim, notice=notice, occasion=occasion),
        alert(
            _REWORD,
            notice=reworded,
            occasion=fewer_since(occasion),
            rule_name=f"reword_{name}",
            waits_for_quiet_to_end=False,
        ),
    ]


def _notice(needs: list[Need], title: str) -> Notice:
    if len(needs) == 1 and not title:
        [need] = needs
        title = f"{one_line(need.run.title)} {WANTS[need.reason]}"
        took = f", after {span_in_words(need.turn_seconds)}" if need.reason is Reason.FINISHED else ""
        body = f"In {place_of(need.run) or 'its project'}{took}."
    else:
        all_finished = all(need.reason is Reason.FINISHED for need in needs)
        title = title or f"{count_of(len(needs), 'agent')} {'have finished' if all_finished else 'need you'}"
        more = [f"and {len(needs) - _MOST_LINES} more"] if len(needs) > _MOST_LINES else []
        body = "\n".join([*map(Need.in_words, needs[:_MOST_LINES]), *more])
    # With no run named, a click goes to whichever needs the user most by then.
    is_settled = len(needs) == 1 or (needs and not needs[0].run.reason)
    return Notice(title, body, Action("go", needs[0].run.id if is_settled else ""), "Go there")


def _attention_notice(_: Snapshot, details: Details) -> Notice:
    return Notice("An agent asks for your attention", f"Asked by {one_line(details[0])}.")


PARTS = (
    WAITING_SWITCH,
    FINISHED_SWITCH,
    *_alerts("say_agent_waits", "say that an agent waits for you", ASKED, WAITING_SWITCH),
    *_alerts("say_agent_finished", "say that an agent's turn has ended", FINISHED, FINISHED_SWITCH),
    *_alerts("sum_up_agents", "sum up what agents did meanwhile", RETURNED, None, "While you were away"),
    Alert(
        "ask_attention",
        "pass on an agent's request for attention",
        notice=_attention_notice,
        switch=WAITING_SWITCH,
        occasion="attention was requested",
        offer="notify the user that you need them, unless they have turned that off",
        rest_seconds=10 * MINUTE,
        owed_seconds=10 * MINUTE,
        waits_for_quiet_to_end=False,
    ),
)
