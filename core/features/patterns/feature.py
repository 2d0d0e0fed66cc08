"""Shows the latest scan and check in the tray's menu, and starts new ones as child processes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...engine.alerts import Alert
from ...engine.feature import Click, Feature, Handler, Tick
from ...engine.snapshot import Snapshot
from ...engine.view import NOTE_LENGTH, Action, Item, MenuRow, joined
from ...formats.text import count_of, one_line
from ...formats.times import DAY, HOUR, MINUTE, ago_in_words
from ...store.settings import Setting, TextForm
from ...system.launcher import run_own_command
from ..battery.alerts import ON_MAINS
from ..battery.state import draining
from ..machine.presence import AWAY
from ..submenus import WORKSPACE
from ..workspaces.watcher import WorkspacesState
from .summary import LatestCheck, Summary, load_latest, load_summary

SCAN_WHEN_AWAY = Setting(
    "patterns.scan_when_away", False, "Scan the active workspace on mains power while you are away."
)
MODEL_URL = Setting(
    "patterns.model_url",
    "",
    "An OpenAI-compatible server. Code is sent to it only when you ask for the model step.",
    form=TextForm(
        "an address that starts with http:// or https://",
        lambda text: text.startswith(("http://", "https://")),
    ),
)
MODEL = Setting("patterns.model", "")
MODEL_TIMEOUT = Setting[float]("patterns.model_timeout_seconds", 120, range=(0.1, 3600))
_SCAN = "scan_patterns"
_SHOWN_REPEATS = 5


class PatternsState(NamedTuple):
    project: Path | None = None  # the active workspace, if the user added it
    in_reach: bool = False
    summary: Summary | None = None
    check: LatestCheck | None = None


def _scan(click: Click) -> None:
    run_own_command("patterns", "scan", click.argument, "--background")
    run_own_command("patterns", "check", click.argument, "--background")


def _scan_action(snapshot: Snapshot) -> Action:
    return Action(_SCAN, str(snapshot.of(PatternsState).project))


def _obstacle(snapshot: Snapshot) -> str | None:
    """Return why no scan may start by itself now, if there is a reason."""
    if draining(snapshot):
        return "the battery is draining"
    return None if snapshot.of(PatternsState).in_reach else "no workspace is added and in reach"


def _repeats(check: LatestCheck, now: float) -> Iterator[Item]:
    for n, row in enumerate(check.repeats[:_SHOWN_REPEATS]):
        place = f"{one_line(row.path, NOTE_LENGTH)}:{row.line}"
        yield Item(f"repeat {n}", joined(place, one_line(row.advice, 80)))
    found = count_of(len(check.repeats), "new repeat") if check.repeats else "No new repeats"
    more = "see `tidelamp patterns check`" if check.repeats else None
    yield Item("repeats", joined(f"{found}, checked {ago_in_words(now - check.checked_at)}", more))


def _details(snapshot: Snapshot) -> Iterator[Item]:
    """Yield the submenu's rows: the new repeats, the best findings, and the action."""
    if check := snapshot.of(PatternsState).check:
        yield from _repeats(check, snapshot.now)
    if summary := snapshot.of(PatternsState).summary:
        if summary.question:
            yield Item("question", one_line(summary.question, 80))
        for n, finding in enumerate(summary.findings):
            place = f"{one_line(finding.path, NOTE_LENGTH)}:{finding.line}"
            kind = "safe" if finding.safe else "suggestion"
            yield Item(f"finding {n}", joined(place, one_line(finding.title, NOTE_LENGTH), kind))
        age = ago_in_words(snapshot.now - summary.scanned_at)
        found = f"{count_of(summary.total, 'finding')}, scanned {age}"
        yield Item("total", joined(found, "see `tidelamp patterns scan`" if summary.total else None))
    is_scanning = _SCAN in snapshot.running_actions
    yield Item("scan", "Scanning…") if is_scanning else Item("scan", "Scan now", _scan_action(snapshot))


class Patterns(Feature):
    state: object = PatternsState()
    parts = (
        *(SCAN_WHEN_AWAY, MODEL_URL, MODEL, MODEL_TIMEOUT),
        Handler(_SCAN, _scan),
        Alert(
            _SCAN,
            "scan the workspace for patterns while you are away",
            {AWAY: "Y", ON_MAINS: "Y"},
            action=_scan_action,
            switch=SCAN_WHEN_AWAY,
            obstacle=_obstacle,
            rest_seconds=6 * HOUR,
        ),
        Alert(
            _SCAN,
            "scan the workspace for patterns, as an agent asked",
            action=_scan_action,
            obstacle=_obstacle,
            occasion="a scan was requested",
            offer="scan the active workspace for repeated code, unless on battery",
            rest_seconds=10 * MINUTE,
            rule_name="scan_patterns_on_request",
        ),
    )

    def update(self, tick: Tick) -> None:
        active, known = tick.snapshot.of(WorkspacesState).active, tick.snapshot.of(PatternsState)
        if active is None or active.workspace.is_default:
            self.state = PatternsState()
            return
        folders, path = self.context.folders, active.workspace.path
        if tick.files_changed or path != known.project or active.available != known.in_reach:
            summary, check = load_summary(folders, path), load_latest(folders, path)
            self.state = PatternsState(path, active.available, summary, check)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        state = snapshot.of(PatternsState)
        if state.project:
            # The label has no room for the check's age, and an old one's repeats may be long gone.
            check = state.check
            repeats = len(check.repeats) if check and snapshot.now - check.checked_at < DAY else 0
            label = joined("Patterns", count_of(repeats, "new repeat") if repeats else None)
            yield MenuRow(Item("patterns", label), _details, under=WORKSPACE)


FEATURE = Patterns
