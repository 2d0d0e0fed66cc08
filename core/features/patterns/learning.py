"""What each turn of the loop leaves in the workspace's memory."""

import time
from collections.abc import Collection, Generator, Sequence
from contextlib import contextmanager

from ...errors import InputError
from ...formats.text import one_line
from .discovery.describing import unused
from .editing import Undone
from .examining import Task, examine
from .findings import Finding
from .last_scan import LastScan, Shown, load_last_scan, save_last_scan
from .library import Pattern, signature_of
from .project import Project
from .rejections import not_rejected
from .scan import ScanResult
from .state import FIRST_CONFIDENCE, TRUSTED, Focus, Learned


@contextmanager
def _changing(project: Project) -> Generator[tuple[LastScan, Learned]]:
    """Both records. Afterwards the last scan lists nothing rejected, and the focus is its best row."""
    with project.state.changing() as state:
        last = load_last_scan(project)
        yield last, state
        rejected = set(state.rejected)
        last.rows = [row for row in last.rows if row.id not in rejected]
        if last.scanned_at:
            state.focus = last.focus
            save_last_scan(project, last)


def remember_scan(project: Project, result: ScanResult) -> None:
    remember_step(project, "q_scan", project.relative(project.target), result.findings, result.found)
    with _changing(project) as (last, state):
        last.scanned_at = time.time()
        last.digests = {path: digest for path, digest in last.digests.items() if not project.covers(path)}
        last.digests |= result.digests
        here = [*map(Shown.of_finding, result.findings), *map(Shown.of_discovery, result.discoveries)]
        last.rows = here + [row for row in last.rows if not project.covers(row.path)]
        for found, lesson in result.lessons:
            if not state.known(found.name):
                state.teach(found.name, found.signature, "repeated_code", lesson)


def remember_step(
    project: Project, step: str, subject: str, findings: Sequence[Finding], found: Sequence[Finding]
) -> None:
    """A question or an action, such as `q_refactor(load_rows)`, with its findings among all that it found."""
    patterns = project.rewriter.patterns  # made from the state, so not while that is locked
    with project.state.changing() as state:
        not_rejected(project, state, found)  # to save where the rejected ones have moved
        state.cycle += 1
        state.mark(step, subject)
        for name in dict.fromkeys(finding.pattern for finding in findings):
            pattern = patterns.get(name)
            if pattern and state.learn(name, pattern.signature, pattern.replaces) and pattern.parents:
                state.mark("q_mutate", name)
        if findings:
            best = Shown.of_finding(findings[0])
            state.focus = Focus(best.path, best.question, best.score)
            if best.score:  # a note has none
                state.mark("s_score", f"{best.score:.2f}")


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
            state.reject(finding.id, finding.pattern, finding.path, finding.fingerprint)


def remember_undone(project: Project, undone: Undone) -> None:
    with project.state.changing() as state:
        for name, confidence in undone.confidences.items():
            state.undo(name, confidence)
    remember_verdicts(project, set(undone.restored))


def learn_abstraction(project: Project, finding: Finding) -> Finding:
    """`finding`, which is accepted but not yet written, under the name of the pattern that it becomes."""
    if finding.teaches is None:
        return finding
    name, lesson = finding.teaches
    taken = list(project.rewriter.patterns)
    with project.state.changing() as state:
        if not (known := next((key for key, each in state.lessons.items() if each == lesson), None)):
            known = unused(name, [*taken, *(each.name for each in state.patterns.values())])
            state.teach(known, signature_of(lesson.after), "accepted_abstraction", lesson)
    return finding._replace(pattern=known)


def distrusted(project: Project) -> set[str]:
    """The patterns that are not applied unasked. A combination with no yes of its own follows its parents."""
    state = project.state.load()

    def is_distrusted(pattern: Pattern) -> bool:
        own = state.confidence(pattern.name)
        return own < TRUSTED or (own <= FIRST_CONFIDENCE and any(map(is_distrusted, pattern.parents)))

    return {name for name, pattern in project.rewriter.patterns.items() if is_distrusted(pattern)}


def reject_by_id(project: Project, ids: Collection[str]) -> None:
    with _changing(project) as (last, state):
        rows = {row.id: row for row in last.rows}
        if unknown := [each for each in ids if each not in rows and each not in state.rejected]:
            raise InputError(
                f"the last scan of {project.root} has no finding {one_line(unknown[0], 40)}; "
                "copy an id from `tidelamp patterns scan`, and name its folder with --in"
            )
        for each in ids:
            if (row := rows.get(each)) and row.pattern:
                state.reject(each, row.pattern, row.path, row.fingerprint)
            elif row:
                name = state.name_of_shape(row.fingerprint) if row.fingerprint else None
                state.reject(each, name or "discovery", fingerprint=row.fingerprint)


def forget_rejections(project: Project) -> int:
    with project.state.changing() as state:
        count, state.rejected, state.rejected_at = len(state.rejected), [], {}
    return count
