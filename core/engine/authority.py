"""Step 5: the one place that decides whether anything happens."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ..beliefs.moment import Moment
from ..formats.times import local_clock
from .alerts import Alert, Hold
from .notice import Notice
from .outbox import Outbox, Owed
from .proposals import Intention, Proposer
from .snapshot import ActiveHold, Snapshot

_DONE = "done"
_QUITTING = "Tidelamp is quitting"
_WAITED = "It had waited for Pause or quiet hours to end."
_OUTDATED = "it was out of date before it could be shown"


class Decision(NamedTuple):
    intention: Intention
    granted: bool
    reason: str
    postponed: bool = False  # it is weighed again when the quiet is over
    stops: bool = False  # it ends a hold, or withdraws a notification
    notice: Notice | None = None  # what a granted alert says
    owed: Owed | None = None  # that notification's place in the outbox

    @property
    def subject(self) -> Alert | Hold:
        return self.intention.subject

    @property
    def is_retry(self) -> bool:
        return bool(self.owed and self.owed.failures)


class Authority:
    """Weighs the settings, any obstacle, what it has already done, and the wish for quiet, in that order."""

    def __init__(self, subjects: Sequence[Alert | Hold], proposer: Proposer) -> None:
        self.holds: dict[str, ActiveHold] = {}
        self.outbox = Outbox()
        self._subjects = {subject.rule_id: subject for subject in subjects}
        self._proposer = proposer
        self._done: dict[str, tuple[float, int | None]] = {}  # by name: when, and in which episode
        self._answers: dict[str, list[object]] = {}  # by rule: the last one, while its condition holds
        self._shown: dict[str, Intention] = {}  # notifications that can be withdrawn, by name
        self._done_before_restore: set[str] = set()

    def weigh(self, intentions: list[Intention], snapshot: Snapshot, quiet: str | None) -> list[Decision]:
        """Only what is new: an intention that stands from tick to tick gets each answer once."""
        if self._done_before_restore:  # until the store was read, episodes were counted from zero
            self._note_done(self._done_before_restore, snapshot)
            self._done_before_restore = set()
        proposed = {each.subject.rule_id for each in intentions}
        self._answers = {rule: answer for rule, answer in self._answers.items() if rule in proposed}
        ended = [hold for hold in self._active_holds() if hold.rule_id not in proposed]
        decisions = [
            self._stop(hold, hold.ended_because(snapshot) or self._proposer.why_not(hold)) for hold in ended
        ]
        # A warning stays on screen through a moment without a reading, since it would not be said again.
        unrefuted = {
            each.subject.rule_id for each in self._shown.values() if self._proposer.may_hold(each.subject)
        }
        outdated = [name for name, each in self._shown.items() if not _stands(each, snapshot, unrefuted)]
        decisions += (self._withdraw(name, "it is no longer true") for name in outdated)
        for owed in self.outbox.remove_unless(lambda each: _is_still_owed(each, snapshot, proposed)):
            decisions.append(Decision(_intention_of(owed), False, _OUTDATED))
        for intention, owed in self._with_owed(intentions, snapshot, quiet):
            subject = intention.subject
            if isinstance(subject, Hold):
                decision = self._weigh_hold(subject, snapshot)
            else:
                first_try = Owed(subject, intention.details, intention.causes, snapshot.now)
                decision = self._weigh_alert(owed or first_try, snapshot, quiet)
            if decision:
                decisions.append(decision if decision.stops else self._explained(decision, snapshot))
        return decisions

    def stop_all(self) -> list[Decision]:
        stopped = [self._stop(hold, _QUITTING) for hold in self._active_holds()]
        return [*stopped, *(self._withdraw(name, _QUITTING) for name in list(self._shown))]

    def shown(self, owed: Owed, snapshot: Snapshot) -> None:
        """Count a notification as said, now that the desktop has taken it."""
        alert = owed.alert
        self.outbox.remove(owed)
        self._note_done({alert.name, alert.also_covers}, snapshot)
        if not alert.occasion:
            self._answers[alert.rule_id] = [_DONE, _episode(alert, snapshot)]
        if alert.can_be_withdrawn:
            self._shown[alert.name] = _intention_of(owed)

    def failed(self, decision: Decision, now: Moment) -> None:
        """Try a notification again later. An action may be asked for again; a hold awaits its condition."""
        subject = decision.subject
        if decision.owed:
            self.outbox.try_later(decision.owed, now)
        elif isinstance(subject, Hold):
            self.holds.pop(subject.name, None)
            self._answers[subject.rule_id] = [_DONE, None]
        elif subject.occasion:
            self._done.pop(subject.name, None)

    def saved(self) -> object:
        """Return what must outlast a restart. An owed alert with no occasion is proposed again anyway."""
        occasions = (each for each in self.outbox.all() if each.alert.occasion)
        owed = [[each.alert.rule_id, each.details, each.causes, each.since] for each in occasions]
        answers = {r: answer for r, answer in self._answers.items() if isinstance(self._subjects[r], Alert)}
        return {"done": self._done, "postponed": owed, "answers": answers}

    def restore(self, saved: Any, now: float) -> None:
        """What was done while the store could not be read stays done."""
        self._done_before_restore = set(self._done)
        done = {name: (float(when), episode) for name, (when, episode) in saved["done"].items()}
        self._done = done | self._done
        self._answers = dict(saved.get("answers", {})) | self._answers
        for rule_id, details, causes, *since in saved["postponed"]:  # up to 0.2.0, no time was stored
            if isinstance(alert := self._subjects.get(rule_id), Alert) and alert.occasion:
                self.outbox.put(Owed(alert, tuple(details), tuple(causes), float(since[0]) if since else now))

    def _with_owed(
        self, intentions: list[Intention], snapshot: Snapshot, quiet: str | None
    ) -> list[tuple[Intention, Owed | None]]:
        """Return what is to be weighed, the most urgent first, each with what is owed for it already."""
        now, owed = snapshot.moment, self.outbox.all()
        lasting = {each.alert.rule_id: each for each in owed if not each.alert.occasion}
        renewed = {
            (subject.rule_id, *subject.identity(details))
            for subject, details, _ in intentions
            if isinstance(subject, Alert)
        }
        pairs: list[tuple[Intention, Owed | None]] = [
            (_intention_of(each), each) for each in owed if each.key not in renewed and not quiet
        ]
        pairs += ((each, lasting.get(each.subject.rule_id)) for each in intentions)
        ready = (pair for pair in pairs if pair[1] is None or pair[1].is_ready(now))
        return sorted(ready, key=lambda pair: -_urgency(pair[0].subject, snapshot))

    def _weigh_alert(self, owed: Owed, snapshot: Snapshot, quiet: str | None) -> Decision | None:
        alert, intention, episode = owed.alert, _intention_of(owed), _episode(owed.alert, snapshot)
        self.outbox.remove(owed)
        if self._answers.get(alert.rule_id) == [_DONE, episode]:
            return None
        quiet = quiet if alert.notice else None
        if refusal := _refusal(alert, snapshot) or self._repetition(alert, snapshot.moment, episode):
            decision = Decision(intention, False, refusal)
        elif quiet and not alert.vital:
            decision = Decision(intention, False, quiet, postponed=alert.waits_for_quiet_to_end)
            if decision.postponed and alert.occasion:
                self.outbox.put(owed._replace(causes=(_WAITED, *owed.causes)))
        else:
            first = f", and this is the first time in this {alert.episode.name}" if alert.episode else ""
            despite = f"; it is too important to hold back, although {quiet}" if quiet else ""
            decision = Decision(intention, True, _consent(alert) + first + despite)
            if alert.notice:
                self._answers.pop(alert.rule_id, None)
                return decision._replace(owed=self.outbox.put(owed._replace(is_sent=True)))
            self._note_done({alert.name, alert.also_covers}, snapshot)
        return decision if alert.occasion else self._if_new(decision, episode)

    def _weigh_hold(self, hold: Hold, snapshot: Snapshot) -> Decision | None:
        refusal = _refusal(hold, snapshot)
        if hold.name in self.holds:
            if not refusal:
                self._note_held(hold, snapshot, since=self.holds[hold.name].since)
                return None
            self._answers[hold.rule_id] = [refusal, None]
            return self._stop(hold, refusal)
        decision = self._if_new(Decision(Intention(hold), not refusal, refusal or _consent(hold)), None)
        if decision and decision.granted:
            self._note_held(hold, snapshot, since=snapshot.now)
        return decision

    def _note_held(self, hold: Hold, snapshot: Snapshot, since: float) -> None:
        reason = next(iter(self._proposer.explain(hold, snapshot)), _consent(hold))
        self.holds[hold.name] = ActiveHold(hold.name, reason, since)

    def _if_new(self, decision: Decision, episode: int | None) -> Decision | None:
        rule_id = decision.subject.rule_id
        before = self._answers.get(rule_id)
        self._answers[rule_id] = [_DONE if decision.granted else decision.reason, episode]
        return None if before == self._answers[rule_id] else decision

    def _repetition(self, alert: Alert, now: Moment, episode: int | None) -> str | None:
        if alert.rest_seconds and any(each.alert is alert for each in self.outbox.all()):
            return "the last one still waits for the desktop to take it"
        if alert.name not in self._done:
            return None
        when, done_in = self._done[alert.name]
        if alert.episode and episode == done_in:
            return f"it was already said in this {alert.episode.name}"
        if abs(seconds := now.steady - when) < alert.rest_seconds:
            return f"it was last done at {local_clock(now.wall - seconds, now.wall)}"
        return None

    def _note_done(self, names: Collection[str | None], snapshot: Snapshot) -> None:
        for alert in self._subjects.values():
            if isinstance(alert, Alert) and alert.name in names:
                self._done[alert.name] = (snapshot.moment.steady, _episode(alert, snapshot))

    def _explained(self, decision: Decision, snapshot: Snapshot) -> Decision:
        subject, _, causes = decision.intention
        proposed = f"The rule {subject.rule_id} proposed it, with urgency {_urgency(subject, snapshot):.2f}."
        sentences = dict.fromkeys((proposed, *causes, *self._proposer.explain(subject, snapshot)))
        return decision._replace(intention=decision.intention._replace(causes=tuple(sentences)))

    def _active_holds(self) -> Iterable[Hold]:
        return [
            each for each in self._subjects.values() if isinstance(each, Hold) and each.name in self.holds
        ]

    def _withdraw(self, name: str, reason: str) -> Decision:
        return Decision(self._shown.pop(name), True, reason, stops=True)

    def _stop(self, hold: Hold, reason: str) -> Decision:
        del self.holds[hold.name]
        return Decision(Intention(hold), True, reason, stops=True)


def _stands(intention: Intention, snapshot: Snapshot, proposed: Collection[str]) -> bool:
    alert = intention.subject
    if isinstance(alert, Alert) and alert.occasion:
        return alert.stands is None or alert.stands(snapshot, intention.details)
    return alert.rule_id in proposed


def _is_still_owed(owed: Owed, snapshot: Snapshot, proposed: Collection[str]) -> bool:
    alert = owed.alert
    is_news = snapshot.now - owed.since < alert.owed_seconds and alert.owed_while(snapshot, owed.details)
    return is_news and _stands(_intention_of(owed), snapshot, proposed)


def _intention_of(owed: Owed) -> Intention:
    return Intention(owed.alert, owed.details, owed.causes)


def _episode(alert: Alert, snapshot: Snapshot) -> int | None:
    return alert.episode.number(snapshot) if alert.episode else None


def _urgency(subject: Alert | Hold, snapshot: Snapshot) -> float:
    return subject.urgency(snapshot) if isinstance(subject, Alert) else 0.3


def _refusal(subject: Alert | Hold, snapshot: Snapshot) -> str | None:
    if subject.switch and not snapshot.settings.get(subject.switch):
        return f"{subject.switch.key} is off in the settings"
    return subject.obstacle(snapshot)


def _consent(subject: Alert | Hold) -> str:
    return f"{subject.switch.key} is on" if subject.switch else "nothing stood against it"
