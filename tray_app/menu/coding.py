"""The Agents and Patterns submenus."""

from ...core.body.snapshot import Snapshot
from ...core.engine.menu import NOTE_LENGTH, Action, Item, joined
from ...core.text import count_of, one_line
from ...core.times import ago_in_words
from .headline import agent_line
from .surroundings import Surroundings


def agent_rows(snapshot: Snapshot) -> list[Item]:
    return [
        Item(
            f"run {n}",
            joined(
                agent_line(run, snapshot.now),
                None if run.context_used is None else f"context {run.context_used:.0%} used",
                None if run.rate_limit_used is None else f"rate limit {run.rate_limit_used:.0%} used",
            ),
        )
        for n, run in enumerate(snapshot.runs)
    ]


def pattern_rows(snapshot: Snapshot, around: Surroundings) -> list[Item]:
    view, summary = snapshot.workspace, around.patterns
    if view is None or view.workspace.is_default:
        return []
    rows: list[Item] = []
    if summary:
        if summary.question:
            rows.append(Item("question", one_line(summary.question, 80)))
        for n, finding in enumerate(summary.findings):
            place = f"{one_line(finding.path, NOTE_LENGTH)}:{finding.line}"
            kind = "safe" if finding.safe else "suggestion"
            rows.append(Item(f"finding {n}", joined(place, one_line(finding.title, NOTE_LENGTH), kind)))
        found = (
            f"{count_of(summary.total, 'finding')}, scanned {ago_in_words(snapshot.now - summary.scanned_at)}"
        )
        rows.append(Item("total", joined(found, "see `tidelamp patterns scan`" if summary.total else None)))
    if around.scanning_patterns:
        return [*rows, Item("scan", "Scanning…")]
    return [*rows, Item("scan", "Scan now", Action("scan_patterns", str(view.workspace.path)))]
