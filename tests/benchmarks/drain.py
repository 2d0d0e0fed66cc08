"""What a sweep costs among real sleeping processes, beside psutil. Exit 1 if it misses its targets.

A sweep reads every process, finds those of ten agents, and works out the shares since the last one.
Times are this thread's processor time, the median of 30 rounds.
"""

import statistics
import subprocess
import sys
import time
from functools import partial

from tidelamp.core.features.drain.processes import read_from_psutil, read_processes
from tidelamp.core.features.drain.shares import Owner, shares_between, sweep

SIZES = (400, 1000, 2000, 4000)
MOST_MILLISECONDS = 10  # for the first size
MOST_GROWTH = 1.5  # of the cost per process, from the first size to the last


def milliseconds(work, rounds=30):
    times = []
    for _ in range(rounds):
        start = time.thread_time()
        work()
        times.append(1000 * (time.thread_time() - start))
    return statistics.median(times)


def sweep_again(before):
    shares_between(before, sweep(before.owners.values()))


def main():
    sleepers, each = [], []
    print("processes  sweep ms  µs each  psutil ms  ten by id ms")
    try:
        for size in SIZES:
            missing = max(size - len(read_processes()), 10)
            sleepers += (subprocess.Popen(["sleep", "600"]) for _ in range(missing))
            agents = [sleeper.pid for sleeper in sleepers[:10]]
            before = sweep(Owner(pid, "codex", "Codex", "orbit") for pid in agents)
            count, ours = len(before.processes), milliseconds(partial(sweep_again, before))
            theirs = milliseconds(lambda: list(read_from_psutil(None)), rounds=3)
            by_id = milliseconds(partial(read_processes, agents))
            each.append(ours / count)
            print(f"{count:9}  {ours:8.1f}  {1000 * each[-1]:7.1f}  {theirs:9.1f}  {by_id:12.2f}")
    finally:
        for sleeper in sleepers:
            sleeper.kill()
            sleeper.wait()
    if each[0] * SIZES[0] >= MOST_MILLISECONDS or each[-1] > MOST_GROWTH * each[0]:
        sys.exit("a sweep is too slow, or its cost grows faster than the number of processes")


if __name__ == "__main__":
    main()
