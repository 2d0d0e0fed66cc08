"""Timing commands for the benchmarks."""

import statistics
import subprocess
import time


def median_milliseconds(commands, rounds):
    """Prints them too, beside the first. The commands take turns, so that other load falls on all alike."""
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            times[name].append(1000 * (time.perf_counter() - began))
    medians = list(map(statistics.median, times.values()))
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:40} {median:7.1f} ms {median / medians[0]:6.2f} times")
    return medians
