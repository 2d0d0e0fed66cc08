"""Reading and examining many files, on a second core where that pays."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from .discovery.shapes import Shapes
from .findings import Finding
from .languages import UnparsableError
from .library import Pattern
from .rewrites import Rewriter
from .sources import Source

WORKERS = 2  # each further one would take some 60 MiB
_BYTES_WORTH_WORKERS = 1_000_000
_FILES_PER_HAND_OUT = 4
_OBJECTS_PER_COLLECTION = 100_000  # at Python's usual pace, collecting garbage takes a third of a scan


class Task(NamedTuple):
    path: Path
    name: str  # relative to the workspace
    discover: bool
    even_if_generated: bool


class Examined(NamedTuple):
    name: str
    problem: str = ""
    is_generated: bool = False
    digest: str = ""
    lines: int = 0
    findings: Sequence[Finding] = ()
    shapes: Shapes | None = None


def examine(task: Task, rewriter: Rewriter) -> Examined:
    try:
        source = Source.read(task.path)
        if source.is_generated and not task.even_if_generated:
            return Examined(task.name, is_generated=True)
        return Examined(
            task.name,
            digest=source.digest,
            lines=source.text.count("\n"),
            findings=rewriter.findings(source, task.name),
            shapes=Shapes(source, task.name) if task.discover else None,
        )
    except RecursionError:
        return Examined(task.name, problem="it is nested too deeply")
    except (UnparsableError, OSError) as error:
        return Examined(task.name, problem=describe(error))


def examine_all(tasks: Sequence[Task], rewriter: Rewriter, *, one_core: bool) -> Iterator[Examined]:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if one_core or not _workers_pay(tasks):
        yield from (examine(task, rewriter) for task in tasks)
        return
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(WORKERS, context, _start_worker, (rewriter.library,))
    try:
        yield from pool.map(_examine_in_worker, tasks, chunksize=_FILES_PER_HAND_OUT)
    except BrokenProcessPool:
        raise TidelampError(
            "a scanning process was ended, perhaps for lack of memory; scan a smaller folder"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _workers_pay(tasks: Sequence[Task]) -> bool:
    # In a bundle, starting a worker would start the whole app.
    if getattr(sys, "frozen", False) or (os.cpu_count() or 1) < WORKERS:
        return False
    size = 0
    for task in tasks:
        with suppress(OSError):
            size += task.path.stat().st_size
    return size > _BYTES_WORTH_WORKERS and len(tasks) > _FILES_PER_HAND_OUT


_worker_rewriter: Rewriter


def _start_worker(library: Sequence[Pattern]) -> None:
    global _worker_rewriter
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    _worker_rewriter = Rewriter(library)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _examine_in_worker(task: Task) -> Examined:
    return examine(task, _worker_rewriter)
