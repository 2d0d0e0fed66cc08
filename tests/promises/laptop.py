"""One person's laptop: a home folder, a battery, and whichever Tidelamp is installed."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

from support.needs import ROOT, missing
from support.supplies import write_supplies
from support.waiting import wait_for

_WITH_BATTERY = ROOT / "tests/desktop/rigs/with-battery.sh"
_ZONE_AT_NOON = f"NOON{time.gmtime().tm_hour - 12:+}"  # so that no day ends between two answers


class Laptop:
    def __init__(self, folder, install):
        self.folder, self.install = folder, install
        self.home = folder / "home"
        self.project = self.home / "orbit café"
        self.settings = self.home / ".config/tidelamp/settings.toml"
        self.data = self.home / ".local/share/tidelamp"
        self._supplies = folder / "power_supply"
        self._environment = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([os.defpath, os.path.dirname(shutil.which("git"))]),
            "LANG": "C.UTF-8",
            "TZ": _ZONE_AT_NOON,
            "GIT_CONFIG_NOSYSTEM": "1",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        }

    def unpack(self):
        self.project.mkdir(parents=True)
        mouse = {"type": "Battery", "scope": "Device", "model_name": "Mouse", "capacity": 55}
        battery = {"type": "Battery", "present": 1, "status": "Discharging", "cycle_count": 212}
        energy = {"energy_full": 50_000_000, "energy_full_design": 57_000_000, "power_now": 5_000_000}
        mains = {"type": "Mains", "online": 0}
        write_supplies(self._supplies, {"AC": mains, "BAT0": battery | energy, "hidpp_battery_0": mouse})
        if self.execute("true", expect=None).returncode:
            missing("this system does not let a test mount its own battery")

    def set_charge(self, percent):
        for name, value in {"energy_now": percent * 500_000, "capacity": percent}.items():
            (self.folder / "next").write_text(f"{value}\n")
            (self.folder / "next").replace(self._supplies / "BAT0" / name)  # no reader meets an empty file

    def execute(self, *command, expect=0, input=""):
        options = self._options(command) | {"input": input, "capture_output": True, "timeout": 120}
        done = subprocess.run(**options)
        assert "Traceback" not in done.stderr, f"{command}: {done.stderr}"
        assert expect in (None, done.returncode), f"{command}: exit {done.returncode}: {done.stderr}"
        return done

    def command(self, *arguments, program="tidelamp"):
        # The Python is named because a copied script's first line names the original's.
        return [self.install.python, self.install.scripts / program, *arguments]

    def run(self, *arguments, program="tidelamp", **options):
        return self.execute(*self.command(*arguments, program=program), **options)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def git(self, *arguments):
        return self.execute("git", "-c", "user.name=Test", "-c", "user.email=t@example.invalid", *arguments)

    @contextmanager
    def process(self, command, **streams):
        with subprocess.Popen(**self._options(command), **streams) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def tray(self, command=None):
        """With no display it does everything but show the icon."""
        output = self.folder / "tray.log"
        with output.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with self.process(command or self.command(), **streams) as tray:
                wait_for(lambda: tray.poll() is not None or output.stat().st_size, 60, "the tray to start")
                wait_for(lambda: tray.poll() is not None or self.json("status")["running"], 60, "an answer")
                assert tray.poll() is None, output.read_text("utf-8")
                yield
                self.run("quit", expect=None)  # a test may have stopped it already
                assert tray.wait(60) == 0
        for file in (output, *(self.home / ".local/state/tidelamp").rglob("*.log")):
            assert "Traceback" not in file.read_text("utf-8"), file.read_text("utf-8")

    def query(self, statement):
        with closing(sqlite3.connect(self.data / "tidelamp.db")) as store:
            store.row_factory = sqlite3.Row
            return [dict(row) for row in store.execute(statement)]

    def _options(self, command):
        arguments = [_WITH_BATTERY, self._supplies, *map(str, command)]
        return {"args": arguments, "cwd": self.project, "env": self._environment, "encoding": "utf-8"}
