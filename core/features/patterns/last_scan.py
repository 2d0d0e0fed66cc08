"""What the latest scans showed: enough to refuse a changed file, reject by id, and fill the tray's menu."""

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from ...formats.json_input import parse_json
from ...system.files import write_atomically
from .discovery.describing import Discovery
from .findings import Finding
from .project import Project
from .state import Focus
from .summary import SHOWN_FINDINGS, Headline, Summary, summary_path

_SHOWN_DISCOVERIES = 2


class Shown(NamedTuple):
    id: str
    path: str
    line: int
    title: str
    score: float
    safe: bool
    pattern: str  # empty for a discovery
    question: str
    fingerprint: str = ""

    @classmethod
    def of_finding(cls, finding: Finding) -> "Shown":
        question = f"Can {finding.function or finding.path} be shorter?"
        place = finding.id, finding.path, finding.line
        return cls(
            *place, finding.title, finding.score, finding.safe, finding.pattern, question, finding.fingerprint
        )

    @classmethod
    def of_discovery(cls, found: Discovery) -> "Shown":
        first, places = found.places[0], len(found.places)
        title = f"{found.name} repeats in {places} places"
        question = f"Can {found.name}() serve {places} places?"
        return cls(
            found.id, first.path, first.line, title, found.score, False, "", question, found.fingerprint
        )


@dataclass
class LastScan:
    scanned_at: float = 0  # never
    digests: dict[str, str] = field(default_factory=dict[str, str])
    rows: list[Shown] = field(default_factory=list[Shown])  # rewrites and discoveries, each the best first

    @property
    def focus(self) -> Focus:
        if not self.rows:
            return Focus(q="Is there anything new to shorten?")
        return Focus(self.rows[0].path, self.rows[0].question, self.rows[0].score)

    def headlines(self) -> tuple[Headline, ...]:
        rewrites = [row for row in self.rows if row.pattern]
        discoveries = [row for row in self.rows if not row.pattern]
        room = SHOWN_FINDINGS - len(discoveries[:_SHOWN_DISCOVERIES])
        shown = (rewrites[:room] + discoveries)[:SHOWN_FINDINGS]
        return tuple(Headline(row.path, row.line, row.title, row.score, row.safe) for row in shown)


def load_last_scan(project: Project) -> LastScan:
    """An unreadable record counts as none: the next scan writes it again."""
    try:
        saved = parse_json((project.memory / "last_scan.json").read_bytes())
        return LastScan(
            float(saved["scanned_at"]), dict(saved["digests"]), [Shown(*row) for row in saved["rows"]]
        )
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return LastScan()


def save_last_scan(project: Project, last: LastScan) -> None:
    """For the holder of the state's lock."""
    write_atomically(project.memory / "last_scan.json", json.dumps(asdict(last)).encode())
    summary = Summary(last.scanned_at, last.focus.q, len(last.rows), last.headlines())
    write_atomically(summary_path(project.folders, project.root), json.dumps(summary._asdict()).encode())
