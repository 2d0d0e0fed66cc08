"""What each turn of the loop leaves in the workspace's memory."""

from collections.abc import Collection, Generator, Sequence
from contextlib import contextmanager

from ...errors import InputError
from ...text import one_line
from .examining import Task, examine
from .findings import Finding
from .last_scan import LastScan, Shown, changing_last_scan
from .project import Project
from .scan import ScanResult
from .state import Focus, Learned


@contextmanager
def _changing(project: Project) -> Generator[tuple[LastScan, Learned]]:
    """Both records. Afterwards the last scan lists nothing rejected, and the focus is its best row."""
    with changing_last_scan(project) as last, project.state.changing() as state:
        yield last, state
        rejected = set(state.rejected)
        last.rows = [row for row in last.rows if row.id not in rejected]
        if last.scanned_at is not None:
            state.focus = last.focus


def remember_scan(project: Project, result: ScanResult, now: float) -> None:
    with _changing(project) as (last, state):
        last.scanned_at = now
        last.digests = {path: digest for path, digest in last.digests.items() if not project.covers(path)}
        last.digests |= result.digests
        here = [*map(Shown.of_finding, result.findings), *map(Shown.of_discovery, result.discoveries)]
        last.rows = here + [row for row in last.rows if not project.covers(row.path)]
        _begin(project, state, "q_scan", project.relative(project.target), result.findings)


def remember_step(project: Project, step: str, subject: str, findings: Sequence[Finding]) -> None:
    """A question or an action other than a scan, such as `q_refactor(load_rows)`, with its findings."""
    with project.state.changing() as state:
        _begin(project, state, step, subject, findings)
        if findings:
            row = Shown.of_finding(findings[0])
            state.focus = Focus(row.path, row.question, row.score)


def _begin(project: Project, state: Learned, step: str, subject: str, findings: Sequence[Finding]) -> None:
    state.cycle += 1
    state.mark(step, subject)
    for name in dict.fromkeys(finding.pattern for finding in findings):
        pattern = project.rewriter.patterns.get(name)
        if pattern and state.learn(name, pattern.signature, pattern.replaces) and pattern.parents:
            state.mark("q_mutate", name)
    if findings:
        if findings[0].pattern in project.rewriter.patterns:
            state.mark("a_abstract", findings[0].pattern)
        state.mark("s_score", f"{findings[0].score:.2f}")


def remember_verdicts(
    project: Project, written: Collection[str], accepted: Sequence[str] = (), rejected: Sequence[Finding] = ()
) -> None:
    """`accepted` names a pattern once for each step that its confidence is to take."""
    tasks = (Task(project.root / path, path, discover=False, even_if_generated=False) for path in written)
    fresh = [Shown.of_finding(each) for task in tasks for each in examine(task, project.rewriter).findings]
    with _changing(project) as (last, state):
        # What the last scan said of the files that were written is out of date.
        kept = [row for row in last.rows if row.path not in written or not row.pattern]
        last.rows = sorted(kept + fresh, key=lambda row: not row.pattern)
        last.digests = {path: digest for path, digest in last.digests.items() if path not in written}
        for name in accepted:
            state.accept(name)
        for finding in rejected:
            state.reject(finding.id, finding.pattern)


def reject_by_id(project: Project, ids: Collection[str]) -> None:
    with _changing(project) as (last, state):
        rows = {row.id: row for row in last.rows}
        if unknown := [each for each in ids if each not in rows and each not in state.rejected]:
            raise InputError(
                f"the last scan of {project.root} has no finding {one_line(unknown[0], 40)}; "
                "copy an id from `tidelamp patterns scan`, and name its folder with --in"
            )
        for each in ids:
            if each in rows:
                state.reject(each, rows[each].pattern or "discovery")


def forget_rejections(project: Project) -> int:
    with project.state.changing() as state:
        count, state.rejected = len(state.rejected), []
    return count
