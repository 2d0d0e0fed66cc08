"""Tidelamp beside cbatticon, fdpowermon and its own release, in one Xfce panel on one draining battery."""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from Xlib import X
from Xlib.display import Display

from support.agents import payload
from support.desktop import private_desktop
from support.git import Repository
from support.meter import Meter
from support.needs import need_programs
from support.user import User, move_home
from support.waiting import wait_for

COLUMNS = ("RSS MiB", "CPU ms/min", "switches/min", "disk KiB/min", "launch ms")
TARGETS = (1.5, 0.6, 0.1, None, None)  # as multiples of cbatticon's
SETTLE_SECONDS = 20


def start_metered(desktop, program):
    """The program waits on a pipe until the meter is attached."""
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = desktop.start("sh", "-c", f"echo; read -r _; exec {program} >/dev/null", **quiet)
    process.stdout.readline()
    meter = Meter(process.pid)
    process.stdin.close()
    return meter


def in_own_home(home, program):
    """The command for a further tray, which must not find the first."""
    with pytest.MonkeyPatch.context() as patch:
        move_home(patch, home)
        names = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
        return shlex.join(["env", *(f"{name}={os.environ[name]}" for name in names), str(program)])


def tray_in_use(desktop, home, program):
    """The command for a tray with a settings file, a repository and two agents at their prompts."""
    with pytest.MonkeyPatch.context() as patch:
        move_home(patch, home)
        user, project = User(home), Repository(home / "orbit")
        project.commit("Begin")
        user.write_settings("[alerts]\nlow_percent = 25\n")
        user.run("workspace", "add", project.path, program=program)
        for session in "12":
            agent = desktop.start("sleep", "3600")
            user.run(
                "hook",
                input=payload("SessionStart", session_id=session, cwd=str(project.path), pid=agent.pid),
                program=program,
            )
    return in_own_home(home, program)


def launch_milliseconds(desktop, root, program):
    x, y = desktop.icon_at

    def pixels():
        return root.get_image(x - 8, y - 8, 16, 16, X.ZPixmap, 0xFFFFFFFF).data

    empty = pixels()
    start_metered(desktop, program)
    began = time.perf_counter()
    while sum(a != b for a, b in zip(pixels(), empty, strict=True)) < 100 or len(set(pixels())) < 8:
        assert time.perf_counter() - began < 30, f"{program} showed no icon"
        time.sleep(0.004)
    elapsed = time.perf_counter() - began
    time.sleep(1)
    desktop.end_programs()
    wait_for(lambda: pixels() == empty, what="an empty tray")
    time.sleep(0.5)
    return 1000 * elapsed


def measure_launches(desktop, programs, rounds):
    root = Display(desktop.env["DISPLAY"]).screen().root
    times = [[launch_milliseconds(desktop, root, each) for each in programs] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]  # the first round warms up


def measure_running(desktop, programs, minutes, points_per_minute):
    meters = [start_metered(desktop, program) for program in programs]
    time.sleep(SETTLE_SECONDS)
    before = [meter.totals() for meter in meters]
    steps = round(minutes * 6)
    for step in range(1, steps + 1):
        time.sleep(10)
        desktop.battery.set(percent=80 - step * points_per_minute / 6)
    rows = [
        [
            meter.resident_mib(),
            *((end - start) / minutes for start, end in zip(first, meter.totals(), strict=True)),
        ]
        for meter, first in zip(meters, before, strict=True)
    ]
    desktop.screenshot("footprint")
    print(f"numpy, which colour-science needs, is loaded in the tray: {meters[-1].has_mapped('numpy')}")
    return rows


def print_row(name, cells):
    print(f"{name:22}" + "".join(f"{cell:>14}" for cell in cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--points-per-minute", type=float, default=1, help="how fast the battery drains")
    parser.add_argument("--launches", type=int, default=9)
    parser.add_argument("--earlier", type=Path, required=True, help="the program of an earlier version")
    options = parser.parse_args()
    need_programs("cbatticon", "fdpowermon", "acpi")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as home:  # on a real disk
        move_home(pytest.MonkeyPatch(), Path(home))
        programs = {
            "cbatticon": "cbatticon",
            "fdpowermon": "fdpowermon",
            "earlier": in_own_home(Path(home, "earlier"), options.earlier.absolute()),
            "tidelamp": in_own_home(Path(home, "today"), "tidelamp"),
        }
        with private_desktop("xfce", battery=True) as desktop:
            launches = measure_launches(desktop, programs.values(), options.launches)
            for name, program in (("earlier", options.earlier.absolute()), ("tidelamp", "tidelamp")):
                programs[f"{name}, in use"] = tray_in_use(desktop, Path(home, f"{name}-in-use"), program)
            running = measure_running(desktop, programs.values(), options.minutes, options.points_per_minute)
    for row, launch in zip(running, launches, strict=False):
        row.append(launch)
    rows = dict(zip(programs, running, strict=True))
    print_row("", COLUMNS)
    for name, row in rows.items():
        print_row(name, (f"{value:.1f}" for value in row))
    for other in ("earlier", "cbatticon"):
        pairs = zip(rows["tidelamp"], rows[other], strict=True)
        print_row(
            f"tidelamp / {other}", (f"{ours / theirs:.2f}" if theirs else "-" for ours, theirs in pairs)
        )
    print_row("target", (target or "-" for target in TARGETS))


if __name__ == "__main__":
    main()
