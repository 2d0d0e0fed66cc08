"""A simulated year of heavy use of the real lamp and store, measured as it goes."""

import argparse
import gc
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from support.agents import payload
from support.simulation import Simulation, declared
from support.user import SCRIPTS, move_home
from tidelamp.core.activity.spool import Spool
from tidelamp.core.engine.sampler import Sensor
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY, HOUR
from tidelamp.core.store.settings import Settings
from tidelamp.core.system.folders import Folders
from tidelamp.tray_app.agents.hook import spool_event

STEP_SECONDS = 240  # the store keeps a sample about this often, so finer steps would add only time
STEPS_A_DAY = 12 * HOUR // STEP_SECONDS
CALLS_A_STEP, PULSES_A_DAY = 6, 10
TOOLS = ("Read", "Edit", "Bash", "Grep", "Read", "Write")


def live_a_day(sim, folders, workspace, scale, monkeypatch):
    spool, settings = Spool(str(folders.data)), Settings()
    for step in range(STEPS_A_DAY):
        draining = step < 120
        percent = 100 - step * 0.8 if draining else min(100, 4 + (step - 120) * 2.5)
        state = State.DISCHARGING if draining else State.CHARGING if percent < 100 else State.FULL
        sim.battery = BatteryReading(True, percent, state, not draining, 6, 93, full_wh=50)
        with monkeypatch.context() as patched:
            patched.setattr(time, "time", lambda: sim.now.wall)  # the hook stamps its own events
            for call in range(CALLS_A_STEP * scale):
                event = payload(tool_name=TOOLS[call % 6], session_id=f"{sim.now.wall // HOUR}")
                spool_event(spool, "claude-code", event.encode())
        if step % (STEPS_A_DAY // PULSES_A_DAY) == 0:
            for _ in range(scale):
                log_pulse(folders, workspace, "What I was doing just then", settings, sim.now.wall)
        sim.tick(STEP_SECONDS)
    sim.decisions.clear()
    sim.tick(12 * HOUR, asleep=True)


def median_milliseconds(work, runs):
    def once():
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(runs))


def report(day, sim, folders):
    gc.collect()
    process, status = psutil.Process(), [SCRIPTS / "tidelamp", "status", "--json"]
    sim.settle()
    figures = (
        process.memory_info().rss / 2**20,
        threading.active_count(),
        process.num_fds(),
        folders.database.stat().st_size / 1e6,
        median_milliseconds(lambda: (sim.tick(0, files_changed=True), sim.view()), 21),
        median_milliseconds(lambda: subprocess.run(status, capture_output=True, check=True), 5),
    )
    print(f"{day:12}" + "".join(f"{figure:12.1f}" for figure in figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument(
        "--scale", type=int, default=1, help="multiplies 1,080 tool calls and 10 pulses a day"
    )
    options, monkeypatch = parser.parse_args(), pytest.MonkeyPatch()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as home:  # a year of fsync would take hours
        move_home(monkeypatch, Path(home))
        folders, project = Folders.for_user(), Path(home, "orbit")
        project.mkdir()
        workspace = Workspaces(folders).add(project)
        sim = Simulation(folders, declared(Sensor).values(), start=time.time() - options.days * DAY - HOUR)
        columns = ("day", "RSS MiB", "threads", "descriptors", "store MB", "menu ms", "status ms")
        print("".join(f"{column:>12}" for column in columns))
        for day in range(1, options.days + 1):
            live_a_day(sim, folders, workspace, options.scale, monkeypatch)
            if day in (1, 30, 90, 180, options.days):
                report(day, sim, folders)
        sim.close()


if __name__ == "__main__":
    main()
