"""Examines a project's files for rewrites and repeated code. It changes no file and saves nothing."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from tqdm import tqdm

from ...errors import TidelampError, describe
from .discovery import Discovery, Group, ScannedFile, describe_group, find_groups, unused
from .lessons import lesson_from_shape
from .parsing.sources import Source, is_test
from .parsing.syntax import UnparsableError
from .project import Project
from .rewrites.findings import Finding
from .rewrites.matching import Pattern
from .rewrites.rewriter import Rewriter
from .state import Learned, Lesson

MAX_DISCOVERIES = 100
LEARNED_PER_SCAN = 10  # so many of the best discoveries become patterns
WORKERS = 2  # each further process would take some 60 MiB
_FILES_PER_CHUNK = 4
_BYTES_WORTH_WORKERS = 1_000_000
_OBJECTS_PER_COLLECTION = 100_000  # at Python's usual pace, collecting garbage takes a third of a scan
Discover = Literal["nowhere", "outside tests", "everywhere"]


class Task(NamedTuple):
    path: Path
    name: str  # relative to the workspace
    discover: bool = False
    even_if_generated: bool = False


class Examined(NamedTuple):
    """Holds what one file gave. A file with neither a problem nor a digest was left out as generated."""

    name: str
    problem: str = ""
    digest: str = ""
    lines: int = 0
    findings: Sequence[Finding] = ()
    for_discovery: ScannedFile | None = None


class ScanResult(NamedTuple):
    files: list[Examined]
    digests: dict[str, str]  # of every file that was examined
    found: list[Finding]  # with the rejected ones
    findings: list[Finding]  # without the rejected ones, the most promising first
    discoveries: list[Discovery]
    lessons: list[tuple[Discovery, Lesson]]  # those that are new


def scan(project: Project, discover: Discover = "nowhere", *, background: bool = False) -> ScanResult:
    """Scan the project's target. In the `background`, it uses one core and prints nothing."""
    state = project.state.load()
    tasks = [_task(project, path, discover) for path in project.source_files()]
    examined = _examine_all(tasks, project.rewriter, one_core=background)
    # With `disable=None`, the bar shows only on a terminal.
    bar = tqdm(examined, "Scanning", len(tasks), leave=False, unit=" files", disable=background or None)
    files = list(bar)
    for file in files:
        if file.problem and not background:
            project.warn(f"skipped {project.place(file.name)}: {file.problem}")
    digests = {file.name: file.digest for file in files if file.digest}
    found = [finding for file in files for finding in file.findings]
    findings = _ranked(project.not_rejected(state, found), project, state)
    result = ScanResult(files, digests, found, findings, discoveries=[], lessons=[])
    _discover(find_groups(file.for_discovery for file in files if file.for_discovery), project, state, result)
    return result


def _task(project: Project, path: Path, discover: Discover) -> Task:
    named = path == project.target
    in_tests = not named and is_test(path.relative_to(project.target).as_posix())
    wanted = discover == "everywhere" or (discover == "outside tests" and not in_tests)
    return Task(path, project.relative(path), discover=wanted, even_if_generated=named)


def examine(task: Task, rewriter: Rewriter) -> Examined:
    try:
        source = Source.read(task.path)
        if source.is_generated and not task.even_if_generated:
            return Examined(task.name)
        findings = rewriter.findings(source, task.name)
        for_discovery = ScannedFile(source, task.name) if task.discover else None
        return Examined(task.name, "", source.digest, source.text.count("\n"), findings, for_discovery)
    except RecursionError:
        return Examined(task.name, problem="it is nested too deeply")
    except (UnparsableError, OSError) as error:
        return Examined(task.name, problem=describe(error))


def _examine_all(tasks: Sequence[Task], rewriter: Rewriter, *, one_core: bool) -> Iterator[Examined]:
    """Examine the files in order, in worker processes if there is enough to do."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    size = sum(task.path.stat().st_size for task in tasks if os.path.exists(task.path))
    is_small = size < _BYTES_WORTH_WORKERS or len(tasks) <= _FILES_PER_CHUNK
    is_bundle = getattr(sys, "frozen", False)  # there, starting a worker would start the whole app
    if one_core or is_small or is_bundle or os.cpu_count() == 1:
        yield from (examine(task, rewriter) for task in tasks)
        return
    pool = ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(partial(_examine_in_worker, rewriter.library), tasks, chunksize=_FILES_PER_CHUNK)
    except BrokenProcessPool:
        raise TidelampError(
            "a scanning process was ended, perhaps for lack of memory; scan a smaller folder"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_rewriter_for = cache(Rewriter)


def _examine_in_worker(library: tuple[Pattern, ...], task: Task) -> Examined:
    return examine(task, _rewriter_for(library))


def _ranked(findings: list[Finding], project: Project, state: Learned) -> list[Finding]:
    """Sort by score times confidence. If/else rewrites gain little, so each counts less than the last."""
    worth = {finding: finding.score * state.confidence(finding.pattern) for finding in findings}
    patterns = project.rewriter.patterns
    conditionals = (each for each in worth if patterns[each.pattern].replaces.startswith("if_else"))
    for rank, finding in enumerate(sorted(conditionals, key=worth.__getitem__, reverse=True)):
        worth[finding] /= 2 + rank
    return sorted(findings, key=worth.__getitem__, reverse=True)


def _discover(groups: Iterable[Group], project: Project, state: Learned, result: ScanResult) -> None:
    """Add the best groups that are not rejected to `result`, with lessons for the best new ones."""
    rejected = {*state.rejected, *state.rejected_shapes()}
    described = ((group, describe_group(group)) for group in groups)
    wanted = ((group, each) for group, each in described if not {each.id, each.fingerprint} & rejected)
    taken = [*project.rewriter.patterns, *(known.name for known in state.patterns.values())]
    for rank, (group, found) in enumerate(islice(wanted, MAX_DISCOVERIES)):
        name = state.name_of_shape(found.fingerprint)
        result.discoveries.append(named := found.named(name or unused(found.name, taken)))
        if not name and rank < LEARNED_PER_SCAN and (lesson := lesson_from_shape(group, named)):
            result.lessons.append((named, lesson))
            taken.append(named.name)
