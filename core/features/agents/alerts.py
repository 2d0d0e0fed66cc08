"""When an agent may notify."""

from ...engine.alerts import Alert, Details, Notice
from ...engine.snapshot import Snapshot
from ...store.settings import Setting
from ...text import one_line
from ...times import MINUTE

APPROVAL_ASKED = "an agent asked for approval"

SWITCH = Setting(
    "alerts.agent_waiting",
    False,
    "An agent waits for your approval.",
    "An agent waits for approval",
    "Alerts",
)


def _approval_notice(_: Snapshot, details: Details) -> Notice:
    agent, project = map(one_line, details)
    return Notice(f"{agent} is waiting for you", f"It needs approval in {project or 'its project'}.")


def _attention_notice(_: Snapshot, details: Details) -> Notice:
    return Notice("An agent asks for your attention", f"Asked by {one_line(details[0])}.")


PARTS = (
    SWITCH,
    Alert(
        "say_agent_waits",
        "say that an agent waits for approval",
        notice=_approval_notice,
        switch=SWITCH,
        occasion=APPROVAL_ASKED,
        waits_for_quiet_to_end=False,
    ),
    Alert(
        "ask_attention",
        "pass on an agent's request for attention",
        notice=_attention_notice,
        switch=SWITCH,
        occasion="attention was requested",
        offer="notify the user that you need them, if they have opted in",
        rest_seconds=10 * MINUTE,
        waits_for_quiet_to_end=False,
    ),
)
