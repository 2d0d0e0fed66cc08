"""One pass over a project's files. It changes nothing, not even the state."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from tqdm import tqdm

from .discovery.describing import Discovery, describe
from .discovery.repeats import find_repeats
from .discovery.shapes import Shapes
from .examining import Task, examine_all
from .findings import Finding
from .project import Project

MAX_DISCOVERIES = 100
_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:tests?|testing|__tests__|spec)/|test_[^/]*$|conftest\.py$)|[._](?:test|spec)\.\w+$"
)

Discover = Literal["nowhere", "outside tests", "everywhere"]


@dataclass
class ScanResult:
    findings: list[Finding] = field(default_factory=list[Finding])  # the most promising first
    discoveries: list[Discovery] = field(default_factory=list[Discovery])
    digests: dict[str, str] = field(default_factory=dict[str, str])  # of every file that was examined
    skipped: dict[str, str] = field(default_factory=dict[str, str])  # each with the reason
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
        result.findings += file.findings
        shapes += [file.shapes] if file.shapes else []
    rejected = set(state.rejected)
    confidence = {name: state.confidence(name) for name in project.rewriter.patterns}
    wanted = (finding for finding in result.findings if finding.id not in rejected)
    result.findings = sorted(wanted, key=lambda finding: -finding.score * confidence[finding.pattern])
    discoveries = (found for found in map(describe, find_repeats(shapes)) if found.id not in rejected)
    result.discoveries = list(islice(discoveries, MAX_DISCOVERIES))
    return result


def _task(project: Project, path: Path, discover: Discover) -> Task:
    named = path == project.target
    is_test = not named and _TEST_FILE.search(path.relative_to(project.target).as_posix())
    wanted = discover == "everywhere" or (discover == "outside tests" and not is_test)
    return Task(path, project.relative(path), discover=wanted, even_if_generated=named)
