"""One pass over a project's files. It changes none of them, and saves nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from tqdm import tqdm

from .discovery.describing import Discovery, describe, unused
from .discovery.repeats import Repeat, find_repeats
from .discovery.shapes import Shapes
from .examining import Task, examine_all
from .file_kinds import is_test
from .findings import Finding
from .generalising import lesson_from_shape
from .project import Project
from .rejections import not_rejected
from .state import Learned, Lesson

MAX_DISCOVERIES = 100
LEARNED_PER_SCAN = 10  # the best discoveries, which become patterns

Discover = Literal["nowhere", "outside tests", "everywhere"]


@dataclass
class ScanResult:
    found: list[Finding] = field(default_factory=list[Finding])  # the rejected ones too
    findings: list[Finding] = field(default_factory=list[Finding])  # the most promising first
    discoveries: list[Discovery] = field(default_factory=list[Discovery])
    digests: dict[str, str] = field(default_factory=dict[str, str])  # of every file that was examined
    skipped: dict[str, str] = field(default_factory=dict[str, str])  # each with the reason
    lessons: list[tuple[Discovery, Lesson]] = field(
        default_factory=list[tuple[Discovery, Lesson]]
    )  # new ones
    generated: int = 0
    lines: int = 0


def scan(project: Project, discover: Discover = "nowhere", *, background: bool = False) -> ScanResult:
    state = project.state.load()
    tasks = [_task(project, path, discover) for path in project.source_files()]
    result = ScanResult()
    shapes: list[Shapes] = []
    files = examine_all(tasks, project.rewriter, one_core=background)
    # With `disable=None`, the bar shows only on a terminal.
    for file in tqdm(files, "Scanning", len(tasks), leave=False, unit=" files", disable=background or None):
        if file.problem:
            result.skipped[file.name] = file.problem
        elif file.digest:
            result.digests[file.name] = file.digest
        result.generated += file.is_generated
        result.lines += file.lines
        result.found += file.findings
        shapes += [file.shapes] if file.shapes else []
    for path, reason in () if background else result.skipped.items():
        project.warn(f"skipped {project.place(path)}: {reason}")
    result.findings = _ranked(not_rejected(project, state, result.found), project, state)
    _discover(find_repeats(shapes), project, state, result)
    return result


def _ranked(findings: list[Finding], project: Project, state: Learned) -> list[Finding]:
    """Conditional expressions are plentiful and gain little, so each counts less than the one before."""
    worth = {finding: finding.score * state.confidence(finding.pattern) for finding in findings}
    patterns = project.rewriter.patterns
    conditionals = (each for each in worth if patterns[each.pattern].replaces.startswith("if_else"))
    for rank, finding in enumerate(sorted(conditionals, key=worth.__getitem__, reverse=True)):
        worth[finding] /= 2 + rank
    return sorted(findings, key=worth.__getitem__, reverse=True)


def _discover(repeats: Iterable[Repeat], project: Project, state: Learned, result: ScanResult) -> None:
    rejected = {*state.rejected, *state.rejected_shapes()}
    described = ((repeat, describe(repeat)) for repeat in repeats)
    wanted = (pair for pair in described if rejected.isdisjoint((pair[1].id, pair[1].fingerprint)))
    taken = [*project.rewriter.patterns, *(known.name for known in state.patterns.values())]
    for rank, (repeat, found) in enumerate(islice(wanted, MAX_DISCOVERIES)):
        name = state.name_of_shape(found.fingerprint)
        result.discoveries.append(named := found.named(name or unused(found.name, taken)))
        if not name and rank < LEARNED_PER_SCAN and (lesson := lesson_from_shape(repeat, named)):
            result.lessons.append((named, lesson))
            taken.append(named.name)


def _task(project: Project, path: Path, discover: Discover) -> Task:
    named = path == project.target
    in_tests = not named and is_test(path.relative_to(project.target).as_posix())
    wanted = discover == "everywhere" or (discover == "outside tests" and not in_tests)
    return Task(path, project.relative(path), discover=wanted, even_if_generated=named)
