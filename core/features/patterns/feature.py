"""Checks each agent's turn for repeats, and shows the latest findings. Child processes do the work."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, cast

from ...activity.kinds import STORED, Activity, Kind, Work
from ...agents.reports import SessionKey
from ...beliefs.event import INTROSPECTION, Event
from ...engine.alerts import Alert
from ...engine.feature import Click, Context, Feature, Handler, Tick
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, MenuRow, joined
from ...errors import TidelampError
from ...formats.text import count_of
from ...formats.times import DAY, HOUR, MINUTE, ago_in_words
from ...store.settings import Setting, TextForm
from ...system.launcher import run_own_command
from ..agents.connect import targets
from ..agents.runs import REMARKS, AgentsState, Run
from ..battery.alerts import LOW, ON_MAINS
from ..battery.state import draining
from ..machine.presence import AWAY
from ..submenus import AGENTS, WORKSPACE
from ..workspaces.watcher import WorkspacesState
from .summary import LatestCheck, Summary, load_summary, nearest_check

SCAN_WHEN_AWAY = Setting(
    "patterns.scan_when_away", False, "Scan the active project on mains power while you are away."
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
_SCAN, _SHOW, _TELL = "scan_patterns", "show_repeats", "check_repeats"
_SHOWN_REPEATS = 5


class PatternsState(NamedTuple):
    project: Path | None = None  # the active one, unless that is the default journal
    in_reach: bool = False
    summary: Summary | None = None
    checks: Mapping[Path, LatestCheck] = {}  # by work tree: its own, and those in which agents work for it


def _check_turns(runs: list[Run]) -> None:
    for run in runs:
        with suppress(TidelampError):  # nobody asked, so nobody is told; `patterns check` names the cause
            run_own_command("patterns", "check", str(run.folder), "--background", f"--turn={run.session}")


def _show(click: Click) -> None:
    run_own_command("patterns", "check", click.argument, "--page")


def _switch_telling(click: Click) -> str:
    return targets.connect(click.argument, click.folders, not targets.checks_repeats(click.argument))


def _telling_rows(_: Snapshot) -> list[Item]:
    """Return a tick for each connected agent that can be told."""
    ticks = [
        Item(agent, title, Action(_TELL, agent), checked=targets.checks_repeats(agent))
        for agent, title in targets.TITLES.items()
        if targets.is_connected(agent) and agent not in targets.WITHOUT_STOP_HOOK
    ]
    return ticks or [Item("about none", "Connect an agent first")]


def _scan(click: Click) -> None:
    run_own_command("patterns", "scan", click.argument, "--background")
    run_own_command("patterns", "check", click.argument, "--background")


def _scan_action(snapshot: Snapshot) -> Action:
    return Action(_SCAN, str(snapshot.of(PatternsState).project))


def _obstacle(snapshot: Snapshot) -> str | None:
    """Return why no scan may start by itself now, if there is a reason."""
    if draining(snapshot):
        return "the battery is draining"
    return None if snapshot.of(PatternsState).in_reach else "no project is added, or its folder is missing"


def _repeats(root: Path, check: LatestCheck, now: float) -> Iterator[Item]:
    """Yield the rows of one work tree's check. Each finding opens the page."""
    show, unread = Action(_SHOW, str(root)), len(check.unread)
    for n, row in enumerate(check.repeats[:_SHOWN_REPEATS]):
        label = joined(f"{Path(row.path).name}:{row.line}", row.advice.replace("`", ""))
        yield Item(f"repeat {root} {n}", label, show)
    found = count_of(len(check.repeats), "new repeat") if check.repeats else "No new repeats"
    but = f", but {count_of(unread, 'file')} not read" if unread else ""
    label = joined(found + but, f"checked {ago_in_words(now - check.checked_at)}")
    yield Item(f"repeats {root}", label, show if check.repeats or unread else None)


def _details(snapshot: Snapshot) -> Iterator[Item]:
    """Yield the submenu's rows: the new repeats, the best findings, and the action."""
    for root, check in snapshot.of(PatternsState).checks.items():
        yield from _repeats(root, check, snapshot.now)
    summary = snapshot.of(PatternsState).summary
    scanned = summary and f"scanned {ago_in_words(snapshot.now - summary.scanned_at)}"
    if summary and summary.total:
        yield Item("question", summary.question)
        for n, finding in enumerate(summary.findings):
            yield Item(f"finding {n}", joined(f"{Path(finding.path).name}:{finding.line}", finding.title))
        yield Item("total", joined(f"{count_of(summary.total, 'place')} could be shorter", scanned))
        yield Item("how", "To go through them, run: tidelamp patterns scan")
    elif summary:
        yield Item("total", joined("Nothing to shorten", scanned))
    is_scanning = _SCAN in snapshot.running_actions
    yield Item("scan", "Scanning…") if is_scanning else Item("scan", "Scan now", _scan_action(snapshot))


class Patterns(Feature):
    state: object = PatternsState()
    parts = (
        *(SCAN_WHEN_AWAY, MODEL_URL, MODEL, MODEL_TIMEOUT),
        Handler(_SCAN, _scan),
        Handler(_SHOW, _show),
        Handler(_TELL, _switch_telling),
        Alert(
            _SCAN,
            "look for repeated code while you are away",
            {AWAY: "Y", ON_MAINS: "Y"},
            action=_scan_action,
            switch=SCAN_WHEN_AWAY,
            obstacle=_obstacle,
            rest_seconds=6 * HOUR,
        ),
        Alert(
            _SCAN,
            "look for repeated code, as an agent asked",
            action=_scan_action,
            obstacle=_obstacle,
            occasion="a scan was requested",
            offer="scan the active project for repeated code, unless on battery",
            rest_seconds=10 * MINUTE,
            rule_name="scan_patterns_on_request",
        ),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unchecked: set[SessionKey] = set()  # these may have written since their last check

    def update(self, tick: Tick) -> None:
        snapshot, folders = tick.snapshot, self.context.folders
        runs = [run for run in snapshot.of(AgentsState).runs if run.folder]
        if self.context.is_tray:
            self._check_ended_turns(tick, runs)
        active, known = snapshot.of(WorkspacesState).active, snapshot.of(PatternsState)
        project = active.workspace.path if active and not active.workspace.is_default else None
        in_reach = bool(project and active and active.available)
        if not tick.files_changed and (project, in_reach) == (known.project, known.in_reach):
            return
        checks, remarks = dict[Path, LatestCheck](), dict[str, Item]()
        if project and (found := nearest_check(folders, project)):
            root, check = found
            inside = [row for row in check.repeats if (root / row.path).is_relative_to(project)]
            checks[root] = check._replace(repeats=inside)
        for run in runs:
            if found := nearest_check(folders, Path(str(run.folder))):
                root, check = found
                if count := sum(row.session == run.session for row in check.repeats):
                    remarks[run.id] = Item("repeats", count_of(count, "new repeat"), Action(_SHOW, str(root)))
                if run.project_path == str(project):
                    checks.setdefault(root, check)
        self.state = PatternsState(project, in_reach, project and load_summary(folders, project), checks)
        if remarks != snapshot.of(AgentsState).remarks:
            self.context.bus.publish(Event(REMARKS, INTROSPECTION, remarks, snapshot.moment))
            self.context.wake(())

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item(_TELL, "Tell agents when they repeat code"), _telling_rows, AGENTS, slot="connect")
        state = snapshot.of(PatternsState)
        if state.project:
            # The label has no room for a check's age, and an old one's repeats may be long gone.
            recent = (each for each in state.checks.values() if snapshot.now - each.checked_at < DAY)
            count = sum(len(each.repeats) for each in recent)
            label = joined("Repeated code", f"{count} new" if count else None)
            yield MenuRow(Item("patterns", label), _details, under=WORKSPACE)

    def _check_ended_turns(self, tick: Tick, runs: list[Run]) -> None:
        """Start a check of each turn that has ended, unless it only read. On a low battery they wait."""
        for event in tick.events.get(STORED, ()):
            for each in cast("list[Activity]", event.value):
                if each.kind is Kind.TOOL and each.work is not Work.CONSUMPTIVE:
                    self._unchecked.add((each.agent, each.session))
        self._unchecked &= {run.key for run in runs}
        ended = [run for run in runs if run.key in self._unchecked and run.turn_ended_at]
        if ended and LOW not in tick.snapshot.true_phrases and find_spec("ast_grep_py"):
            self._unchecked -= {run.key for run in ended}
            threading.Thread(target=_check_turns, args=[ended], name="repeats", daemon=True).start()


FEATURE = Patterns
