"""Records scans and the user's verdicts in the workspace's memory.

Beside the state, `last_scan.json` holds what the latest scans showed. That is enough to refuse a file that
has changed since, to reject by id, and to fill the tray's menu.
"""

import time
from collections.abc import Collection, Generator, Sequence
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from typing import NamedTuple

from msgspec import Struct

from ...errors import InputError
from ...formats.text import one_line
from ...version import VERSION
from .discovery import Discovery, unused
from .project import Discover, Project, ScanResult, scan
from .repeats.index import Progress
from .rewrites.findings import Finding, identify
from .rewrites.library import user_patterns_file
from .rewrites.matching import Pattern
from .state import FIRST_CONFIDENCE, TRUSTED, Focus, Learned
from .summary import Headline, Summary, read_record, summary_path, write_record

_MENU_ROWS, _MENU_DISCOVERIES = 5, 2


class Shown(NamedTuple):
    """Describes a finding or a discovery that a scan showed."""

    id: str
    path: str
    line: int
    title: str
    score: float
    safe: bool
    pattern: str  # empty for a discovery
    question: str
    fingerprint: str = ""

    @property
    def focus(self) -> Focus:
        return Focus(self.path, self.question, self.score)


def _shown_finding(each: Finding) -> Shown:
    question = f"Can {each.function or each.path} be shorter?"
    place = each.id, each.path, each.line
    return Shown(*place, each.title, each.score, each.safe, each.pattern, question, each.fingerprint)


def _shown_discovery(each: Discovery) -> Shown:
    first, places = each.places[0], len(each.places)
    title, question = f"{each.name} repeats in {places} places", f"Can {each.name}() serve {places} places?"
    return Shown(each.id, first.path, first.line, title, each.score, False, "", question, each.fingerprint)


class LastScan(Struct):
    scanned_at: float = 0  # 0 before the first scan
    digests: dict[str, str] = {}  # by path
    rows: list[Shown] = []  # rewrites and discoveries, each kind with the best first


def load_last_scan(project: Project) -> LastScan:
    return read_record(project.memory / "last_scan.json", LastScan) or LastScan()


@contextmanager
def _changing(project: Project) -> Generator[tuple[LastScan, Learned]]:
    """Yield the last scan and the state, locked. Then drop rejected rows, and save both and the summary."""
    with project.state.changing() as state:
        last = load_last_scan(project)
        yield last, state
        if last.scanned_at:
            rejected = set(state.rejected)
            last.rows = rows = [row for row in last.rows if row.id not in rejected]
            state.focus = rows[0].focus if rows else Focus(q="Is there anything new to shorten?")
            write_record(project.memory / "last_scan.json", last)
            summary = Summary(last.scanned_at, state.focus.q, len(rows), _headlines(rows))
            write_record(summary_path(project.folders, project.root), summary)


def _headlines(rows: list[Shown]) -> list[Headline]:
    """Return the menu's rows: the best rewrites, leaving room for the best discoveries."""
    rewrites, discoveries = [row for row in rows if row.pattern], [row for row in rows if not row.pattern]
    shown = rewrites[: _MENU_ROWS - len(discoveries[:_MENU_DISCOVERIES])] + discoveries
    return [Headline(row.path, row.line, row.title, row.score, row.safe) for row in shown[:_MENU_ROWS]]


def remembered_scan(project: Project, discover: Discover, progress: Progress) -> ScanResult:
    """Scan the target, or reuse the last result if no file, pattern or verdict has changed since.

    The result replaces what the last scan said of the target, and its lessons are stored.
    """
    files = sha256(ascii((VERSION, project.target, discover, project.source_files)).encode())
    for file in (user_patterns_file(project.folders), *map(project.root.joinpath, project.source_files)):
        with suppress(OSError), file.open("rb") as opened:
            files.update(file_digest(opened, "sha256").digest())

    def inputs(state: Learned) -> str:
        """Return a digest of all that a scan's result depends on."""
        return identify(files.hexdigest(), ascii((state.patterns, state.rejected, state.lessons)))

    kept = read_record(project.memory / "scan.json", tuple[str, ScanResult])
    is_current = kept and kept[0] == inputs(project.state.load())
    result = kept[1] if kept and is_current else scan(project, progress(project.source_files), discover)
    remember_step(project, "q_scan", project.relative(project.target), result.findings)
    with _changing(project) as (last, state):
        last.scanned_at = time.time()
        last.digests = {path: digest for path, digest in last.digests.items() if not project.covers(path)}
        last.digests |= result.digests
        here = [*map(_shown_finding, result.findings), *map(_shown_discovery, result.discoveries)]
        last.rows = here + [row for row in last.rows if not project.covers(row.path)]
        for found, lesson in result.lessons:
            if not state.known(found.name):
                state.teach(found.name, found.signature, "repeated_code", lesson)
        write_record(project.memory / "scan.json", (inputs(state), result))
    return result


def remember_step(project: Project, step: str, subject: str, findings: Sequence[Finding]) -> None:
    """Log a step such as `q_refactor(load_rows)`."""
    # The library is slow to load, and loads the state, so it must come before the lock.
    earlier = project.state.load()
    patterns = {} if all(earlier.known(each.pattern) for each in findings) else project.rewriter.patterns
    with project.state.changing() as state:
        state.cycle += 1
        state.mark(step, subject)
        for name in dict.fromkeys(finding.pattern for finding in findings):
            pattern = patterns.get(name)
            if pattern and state.learn(name, pattern.signature, pattern.replaces) and pattern.parents:
                state.mark("q_mutate", name)
        if findings:
            state.focus = _shown_finding(findings[0]).focus
            if findings[0].score:  # a note has none
                state.mark("s_score", f"{findings[0].score:.2f}")


def update_last_scan(project: Project, written: set[str]) -> None:
    """Replace what the last scan said of the `written` files, and drop what has been rejected since."""
    fresh = list(map(_shown_finding, scan(project, sorted(written)).findings))
    with _changing(project) as (last, _):
        kept = [row for row in last.rows if row.path not in written or not row.pattern]
        last.rows = sorted(kept + fresh, key=lambda row: not row.pattern)
        last.digests = {path: digest for path, digest in last.digests.items() if path not in written}


def learn_abstraction(project: Project, finding: Finding) -> Finding:
    """Store the lesson of an accepted finding, and return the finding under that pattern's name."""
    if finding.teaches is None:
        return finding
    name, lesson = finding.teaches
    taken = list(project.rewriter.patterns)
    with project.state.changing() as state:
        if not (known := next((key for key, each in state.lessons.items() if each == lesson), None)):
            known = unused(name, [*taken, *(each.name for each in state.patterns.values())])
            signature = Pattern(known, lesson.before, lesson.after).signature
            state.teach(known, signature, "accepted_abstraction", lesson)
    return finding._replace(pattern=known)


def distrusted(project: Project) -> set[str]:
    """Return the patterns that `--yes` leaves out. A combination without a yes follows its parents."""
    state = project.state.load()

    def is_distrusted(pattern: Pattern) -> bool:
        own = state.confidence(pattern.name)
        return own < TRUSTED or (own <= FIRST_CONFIDENCE and any(map(is_distrusted, pattern.parents)))

    return {name for name, pattern in project.rewriter.patterns.items() if is_distrusted(pattern)}


def reject_by_id(project: Project, ids: Collection[str]) -> None:
    """Reject findings and discoveries that the last scan showed. With an unknown id, none is rejected."""
    with _changing(project) as (last, state):
        rows = {row.id: row for row in last.rows}
        if unknown := [each for each in ids if each not in rows and each not in state.rejected]:
            raise InputError(
                f"the last scan of {project.root} has no finding {one_line(unknown[0], 40)}; "
                "copy an id from `tidelamp patterns scan`, and name its folder with --in"
            )
        for row in filter(None, map(rows.get, ids)):
            lesson = row.fingerprint and state.name_of_shape(row.fingerprint)
            name, path = (row.pattern, row.path) if row.pattern else (lesson or "discovery", "")
            state.reject(row.id, name, path, row.fingerprint)
