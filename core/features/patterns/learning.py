"""What each turn of the loop leaves in the workspace's memory."""

from collections.abc import Collection, Sequence

from ...errors import InputError
from ...text import one_line
from .examining import Task, examine
from .findings import Finding
from .last_scan import Row, changing_last_scan
from .project import Project
from .rewrites import Rewriter
from .scan import Scan
from .state import Focus, State


def remember_scan(project: Project, rewriter: Rewriter, result: Scan, now: float) -> None:
    with changing_last_scan(project) as last:
        last.scanned_at = now
        last.digests = {path: digest for path, digest in last.digests.items() if not project.covers(path)}
        last.digests |= result.digests
        elsewhere = [row for row in last.rows if not project.covers(row.path)]
        last.rows = [
            *map(Row.of_finding, result.findings),
            *map(Row.of_discovery, result.discoveries),
            *elsewhere,
        ]
    with project.state.changing() as state:
        _begin(state, "q_scan", project.relative(project.target), rewriter, result.findings)
        state.focus = last.focus


def remember_step(
    project: Project, rewriter: Rewriter, step: str, subject: str, findings: Sequence[Finding]
) -> None:
    """A question or an action other than a scan, such as `q_refactor(load_rows)`, with its findings."""
    with project.state.changing() as state:
        _begin(state, step, subject, rewriter, findings)
        if findings:
            row = Row.of_finding(findings[0])
            state.focus = Focus(row.path, row.question, row.score)


def _begin(state: State, step: str, subject: str, rewriter: Rewriter, findings: Sequence[Finding]) -> None:
    state.cycle += 1
    state.mark(step, subject)
    for name in dict.fromkeys(finding.pattern for finding in findings):
        pattern = rewriter.patterns.get(name)
        if pattern and state.learn(name, pattern.signature, pattern.replaces) and pattern.parents:
            state.mark("q_mutate", name)
    if findings:
        if findings[0].pattern in rewriter.patterns:
            state.mark("a_abstract", findings[0].pattern)
        state.mark("s_score", f"{findings[0].score:.2f}")


def remember_verdicts(project: Project, accepted: Sequence[str], rejected: Sequence[Finding]) -> None:
    """`accepted` names a pattern once for each step that its confidence is to take."""
    ids = {finding.id for finding in rejected}
    with changing_last_scan(project) as last:
        last.rows = [row for row in last.rows if row.id not in ids]
    with project.state.changing() as state:
        state.accept(accepted)
        for finding in rejected:
            state.reject(finding.id, finding.pattern)
        if last.scanned_at is not None:
            state.focus = last.focus


def reject_by_id(project: Project, ids: Collection[str]) -> None:
    with changing_last_scan(project) as last, project.state.changing() as state:
        rows = {row.id: row for row in last.rows}
        if unknown := [each for each in ids if each not in rows and each not in state.rejected]:
            raise InputError(
                f"the last scan of {project.root} has no finding {one_line(unknown[0], 40)}; "
                "copy an id from `tidelamp patterns scan`, and name its folder with --in"
            )
        for each in ids:
            if each in rows:
                state.reject(each, rows[each].pattern or "discovery")
        last.rows = [row for row in last.rows if row.id not in ids]
        state.focus = last.focus


def forget_rejections(project: Project) -> int:
    with project.state.changing() as state:
        count, state.rejected = len(state.rejected), []
    return count


def remember_written(project: Project, rewriter: Rewriter, paths: Collection[str]) -> None:
    """These files were changed by us, so what the last scan said of them is out of date."""
    rejected = project.state.load().rejected
    with changing_last_scan(project) as last:
        if last.scanned_at is None:
            return
        tasks = (Task(project.root / path, path, discover=False, even_if_generated=False) for path in paths)
        fresh = [Row.of_finding(finding) for task in tasks for finding in examine(task, rewriter).findings]
        kept = [row for row in last.rows if row.path not in paths or not row.pattern]
        rows = kept + [row for row in fresh if row.id not in rejected]
        last.rows = sorted(rows, key=lambda row: not row.pattern)
        last.digests = {path: digest for path, digest in last.digests.items() if path not in paths}
