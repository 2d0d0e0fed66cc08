"""What runs want of the user, until it is answered or seen."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...formats.times import MINUTE
from .runs import Reason, Run, reason_of
from .sessions import Session, SessionKey

LONG_TURN_SECONDS = MINUTE

NeedKey = tuple[str, str, float]  # the agent, its session, and when the need arose


class Need(NamedTuple):
    """A finished turn stays one after its badge has timed out."""

    run: Run
    reason: Reason
    since: float
    turn_seconds: float
    told_by: str = ""  # the occasion whose notification names it

    @property
    def key(self) -> NeedKey:
        return *self.run.key, self.since

    @property
    def is_worth_telling(self) -> bool:
        return self.reason is not Reason.FINISHED or self.turn_seconds > LONG_TURN_SECONDS


def needs_of(runs: Sequence[Run], sessions: Mapping[SessionKey, Session]) -> Iterator[Need]:
    for run in runs:
        session = sessions[run.key]
        if (reason := reason_of(session)) and (run.is_blocked or not session.question):
            since = session.question.began if session.question else session.turn_ended or session.since
            yield Need(run, reason, since, since - (session.work_began or since))
