"""Decides which needs the user has seen, and when to tell of the others."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from ....beliefs.notable import NotableEvent, at_or_below
from ....engine.feature import Context
from ....engine.notice import CAN_REWORD
from ....engine.snapshot import Snapshot
from ....formats.times import MINUTE
from ...machine.presence import AWAY_BELOW
from ..needs import Need, NeedKey
from ..sessions import SessionKey
from ..terminals.focus import FocusWatch
from ..terminals.whereabouts import TerminalLocation
from ..wording import need_in_words
from .for_needs import ASKED, FINISHED, RETURNED, fewer_since, switch_for

GATHER_SECONDS = 1  # for others that come at once, and for an answer that needs no user
_FOCUS_PATIENCE_SECONDS = 2.5
_THERE_ABOVE = 0.5  # attendedness after five minutes without input
_AWAY_AFTER_SECONDS = 15 * MINUTE


class Attention:
    def __init__(self, context: Context) -> None:
        self.due_at: float | None = None
        self._only_looks = not context.is_tray
        self._wake = context.wake
        self._notice = context.notice
        self._focus = FocusWatch(lambda: self._wake(()))
        self._told: dict[NeedKey, str] = {}  # on which occasion
        self._known: set[NeedKey] = set()
        self._named: dict[str, set[NeedKey]] = {}  # by occasion: those in its notification
        self._left_at: float | None = None

    def unseen(self) -> set[SessionKey]:
        """Runs whose terminal's focus is known, so that no time-out need stand in for a look."""
        return {key[:2] for key in self._known if self._focus.answers.get(key) is not None}

    def looked_at(self, needs: Sequence[Need], snapshot: Snapshot) -> list[Need]:
        """The ended turns among them. Where presence cannot be known, the focus alone counts as a look."""
        if _is_there(snapshot) is False:
            return []
        return [need for need in needs if not need.run.is_blocked and self._focus.answers.get(need.key)]

    def weigh(
        self,
        needs: Sequence[Need],
        whereabouts: Mapping[str, TerminalLocation],
        snapshot: Snapshot,
        hidden: Container[SessionKey],
    ) -> tuple[Need, ...]:
        """A wrong clock hides a run for a while; its need is not new when it shows again."""
        keys = {need.key for need in needs}
        if keys - self._known:
            self._wake(("idle time",))  # the belief may be a minute old
        self._known = keys
        for key in self._focus.answers.copy().keys() - keys:
            del self._focus.answers[key]
        self._told = {key: by for key, by in self._told.items() if key in keys or key[:2] in hidden}

        watched = self._focus.answers if _is_there(snapshot) else {}
        untold = [need for need in needs if need.is_worth_telling and not watched.get(need.key)]
        self._sum_up_on_return(untold, snapshot)
        fresh = [need for need in untold if need.run.reason and need.key not in self._told]
        if self._only_looks:  # a command notifies nobody, but its situation shows each request
            for need in fresh:
                self._tell(ASKED, [need] if need.run.is_blocked else ())
        else:
            self._tell_when_gathered(fresh, snapshot)
            self._follow_focus(needs, whereabouts, _is_there(snapshot))
        needs = tuple(need._replace(told_by=self._told.get(need.key, "")) for need in needs)
        self._reword_for(needs)
        return needs

    def saved(self) -> list[list[str | float]]:
        return [[*key, occasion] for key, occasion in self._told.items()]

    def restore(self, saved: Any) -> None:
        for agent, session, since, *occasion in saved:  # up to 0.2.0, no occasion was stored
            self._told.setdefault((agent, session, since), "".join(occasion))

    def _follow_focus(
        self, needs: Sequence[Need], whereabouts: Mapping[str, TerminalLocation], there: bool | None
    ) -> None:
        def matters(need: Need) -> bool:
            if not need.run.reason or (need.run.is_blocked and need.key in self._told):
                return False
            answers = self._focus.answers
            return need.key not in answers or (answers[need.key] is not None and there is not False)

        places = {need.key: whereabouts[need.run.id] for need in needs if matters(need)}
        # A process is asked about once it is known to be the agent's.
        self._focus.follow({key: place for key, place in places.items() if place.started or not place.pid})

    def _sum_up_on_return(self, needs: Sequence[Need], snapshot: Snapshot) -> None:
        left_at = self._left_at
        away = at_or_below(snapshot.beliefs["attendedness"].number, AWAY_BELOW, 0.2, left_at is not None)
        if away and left_at is None:
            self._left_at = snapshot.now - _AWAY_AFTER_SECONDS
        elif away is False and left_at is not None:
            self._left_at = None
            missed = [need for need in needs if need.run.reason or need.since >= left_at]
            self._tell(RETURNED, [need for need in missed if snapshot.settings.get(switch_for(need))])

    def _tell_when_gathered(self, needs: Sequence[Need], snapshot: Snapshot) -> None:
        def ready_at(need: Need) -> float:
            return need.since + (GATHER_SECONDS if need.key in answers else _FOCUS_PATIENCE_SECONDS)

        now, answers = snapshot.now, self._focus.answers.copy()
        if any(ready_at(need) <= now for need in needs):
            ready = [need for need in needs if need.key in answers or ready_at(need) <= now]
            blocked = [need for need in ready if need.run.is_blocked]
            ended = [need for need in ready if not need.run.is_blocked]
            merged = blocked and all(snapshot.settings.get(switch_for(need)) for need in ready)
            self._tell(ASKED, ready if merged else blocked)
            self._tell(FINISHED, () if merged else ended)
        self.due_at = min((ready_at(need) for need in needs if need.key not in self._told), default=None)

    def _reword_for(self, needs: Sequence[Need]) -> None:
        for occasion in (ASKED, FINISHED, RETURNED):
            named = {need.key for need in needs if need.told_by == occasion}
            if CAN_REWORD and named and named < self._named.get(occasion, named):
                text = "A notification, if it still shows, names an agent that no longer needs you."
                self._notice(NotableEvent(fewer_since(occasion), text))
            self._named[occasion] = named

    def _tell(self, occasion: str, needs: Sequence[Need]) -> None:
        if needs:
            self._told |= {need.key: occasion for need in needs}
            text = " ".join(f"{need_in_words(need)}." for need in needs)
            self._notice(NotableEvent(occasion, text, (needs[0].run.title, needs[0].run.project)))


def _is_there(snapshot: Snapshot) -> bool | None:
    attended = snapshot.beliefs["attendedness"].number
    return None if attended is None else attended > _THERE_ABOVE
