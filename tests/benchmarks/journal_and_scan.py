"""The scan beside `find`, and a pulse into journals of growing length. For Linux.

Each figure is the best of seven runs that take turns, with a warm disk cache.
"""

import os
import resource
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

from support.journals import add_private
from tidelamp.core.features.journal.watcher import JournalWatcher
from tidelamp.core.features.workspaces.scan import scan_workspace
from tidelamp.core.features.workspaces.watcher import WorkspaceWatcher
from tidelamp.core.formats.times import DAY, HOUR, MINUTE, iso_utc
from tidelamp.core.store.settings import Settings
from tidelamp.core.system.folders import Folders

SCRIPTS = Path(sysconfig.get_path("scripts"))
ROUNDS = 7
# 150 rules in the shapes of the usual templates. None hides a file, so `find` and the scan see the same.
RULES = "".join(f"out{n}/\n*.tmp{n}\n/cache{n}\n.env{n}*\ndocs/_build{n}/\n" for n in range(29))
RULES += "*.py[cod]\n*~\n**/gen/*.py\n!keep.log\n*.log\n"


def run(*command):
    """Seconds, processor seconds and peak MiB."""
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def in_process(work):
    """Seconds, and processor seconds with those of child processes such as git."""

    def cpu():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    started, cpu_started = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - started, cpu() - cpu_started


def compare(contenders):
    """Print each one's figures, and its processor time as a multiple of the first one's."""
    rounds = [[measure() for measure in contenders.values()] for _ in range(ROUNDS + 1)][1:]
    best = [list(map(min, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    for name, (seconds, cpu, *peak) in zip(contenders, best, strict=True):
        memory = f"{peak[0]:6.1f} MiB" if peak else ""
        print(f"{name:48}{seconds:7.3f} s {cpu:7.3f} s CPU {cpu / best[0][1]:6.2f} x {memory}", flush=True)


def make_tree(root, file_count):
    """Fifty files a folder, a tenth of them modified in the last day."""
    now = time.time()
    for index in range(file_count):
        folder = f"{root}/package{index // 2500}/module{index // 50 % 50}"
        if index % 50 == 0:
            os.makedirs(folder)
        path = f"{folder}/file_{index}.{('py', 'ts', 'md', 'json')[index % 4]}"
        os.mknod(path)
        os.utime(path, (now, now - index * 7919 % (10 * DAY)))
    return root


def bench_scan(scratch):
    small, large = make_tree(scratch / "small", 100_000), make_tree(scratch / "large", 1_000_000)
    repository = make_tree(scratch / "repository", 100_000)
    (repository / ".gitignore").write_text(RULES)
    for words in (["init", "--quiet"], ["add", "."]):
        subprocess.run(["git", *words], cwd=repository, check=True)
    folders = Folders.for_user()
    workspace = add_private(folders, small)
    in_repository = workspace._replace(path=repository)

    def with_rules(measure):
        (small / ".gitignore").write_text(RULES)
        figures = measure()
        (small / ".gitignore").unlink()
        return figures

    def scan(workspace=workspace):
        return in_process(lambda: scan_workspace(workspace, time.time()))

    def command(tree):
        return run(SCRIPTS / "field-strength", "--workspace", tree)

    compare(
        {
            "find -mtime -1, 100,000 files": lambda: run("find", small, "-mtime", "-1")[:2],
            "the scan": scan,
            "the scan, 150 ignore rules": lambda: with_rules(scan),
            "the scan, 150 ignore rules, in a repository": lambda: scan(in_repository),
            "field-strength": lambda: command(small),
            "field-strength, 150 ignore rules": lambda: with_rules(lambda: command(small)),
            "find -mtime -1, 1,000,000 files": lambda: run("find", large, "-mtime", "-1")[:2],
            "field-strength, 1,000,000 files": lambda: command(large),
        }
    )
    for on_battery in (True, False):
        cpu = with_rules(
            lambda on_battery=on_battery: in_process(lambda: watch(folders, 6 * HOUR, on_battery))
        )[1]
        power = "battery" if on_battery else "mains"
        print(
            f"watching 100,000 files on {power}: {cpu / 6:.2f} s CPU an hour, {cpu / 6 / HOUR:.3%} of a core"
        )


def watch(folders, seconds, on_battery):
    """The tray's own watcher and real scans, on a clock that skips the waiting."""
    journals = JournalWatcher(folders)
    watcher, start = WorkspaceWatcher(folders, lambda: None), time.time()
    for elapsed in range(0, seconds, MINUTE):
        now = start + elapsed
        journals.poll(watcher.poll(now, on_battery=on_battery), now, Settings())
        for thread in threading.enumerate()[1:]:
            thread.join()


def make_journal(folder, entry_count):
    (folder / "memory").mkdir(parents=True)
    now = time.time()
    with (folder / "memory/pulse_log.md").open("w", encoding="utf-8") as journal:
        for index in range(entry_count, 0, -1):
            reading = "COHERENT 0.539 | recency=0.75 energy=0.25 rhythm=0.18 chrono=0.75"
            journal.write(f"## {iso_utc(now - index * 10 * MINUTE)} | {reading} — worked on part {index}\n")
    return folder


def bench_journal(scratch):
    journals = {count: make_journal(scratch / str(count), count) for count in (0, 100_000, 1_000_000)}

    def command(name, count):
        return lambda: run(SCRIPTS / "tidelamp", name, "--workspace", journals[count])

    pulses = {f"pulse, {count:,} entries": command("pulse", count) for count in journals}
    compare(pulses | {"log, 100,000 entries": command("log", 100_000)})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_DATA_HOME=f"{scratch}/data", XDG_CONFIG_HOME=f"{scratch}/config")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
        {"scan": bench_scan, "journal": bench_journal}[sys.argv[1]](Path(scratch))
