"""The real lamp, store and workspaces, on a battery and a clock that the test turns by hand."""

import threading
import time

from tidelamp.core.beliefs.moment import Moment
from tidelamp.core.body.lamp import Lamp
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.pause.pause import Pause
from tidelamp.core.sensors.machine import battery_sensor
from tidelamp.tray_app.menu.surroundings import Surroundings
from tidelamp.tray_app.menu.view import build_view


class Simulation:
    def __init__(self, folders, sensors=(), start=None, patience_seconds=10):
        start = start or time.time()
        self.now = Moment(start, start, 0)
        self.battery = BatteryReading(True, 80, State.DISCHARGING, plugged=False)
        self.decisions = []
        self._folders = folders
        self._sensors = sensors
        self._patience_seconds = patience_seconds
        self._open()

    def _open(self):
        sensors = [battery_sensor(lambda: self.battery), *self._sensors]
        self.lamp = Lamp(self._folders, sensors, wake=lambda _: None, patience_seconds=self._patience_seconds)

    def tick(self, seconds=15, *, asleep=False, **options):
        self.now = self.now.after(seconds, asleep=asleep)
        self.snapshot, decisions = self.lamp.tick(self.now, **options)
        self.decisions += decisions
        return self.snapshot

    def run(self, seconds, step=15):
        for _ in range(round(seconds / step)):
            self.tick(step)
        return self.snapshot

    def read(self, *percents, state=State.DISCHARGING, plugged=None, seconds=15):
        """One tick for each percent."""
        plugged = state is not State.DISCHARGING if plugged is None else plugged
        for percent in percents:
            self.battery = BatteryReading(True, percent, state, plugged)
            self.tick(seconds)
        return self.snapshot

    def settle(self):
        """Let background scans finish, and take in what they found."""
        self.tick(0, rung=True)
        for thread in threading.enumerate():
            if thread.name == "scan":
                thread.join()
        return self.tick(0, rung=True)

    def restart(self, *, killed=False, after=5):
        if killed:
            self.lamp.save = lambda: None
        self.lamp.close()
        self.now = Moment(self.now.wall + after, self.now.wall + after, 0)
        self._open()

    def set_clock(self, by):
        """Step the calendar alone."""
        self.now = self.now._replace(wall=self.now.wall + by)

    def pause(self, seconds):
        self.lamp.body.pause = Pause.begun(seconds, self.now)

    def done(self):
        """The actions that the authority granted, in order."""
        return [decision.intention.plan.action for decision in self.decisions if decision.granted]

    def withheld(self):
        return [(each.intention.plan.action, each.reason) for each in self.decisions if not each.granted]

    def view(self):
        return build_view(self.snapshot, Surroundings())

    def labels(self, *keys):
        rows = self.view().menu
        for key in keys:
            rows = next(row for row in rows if row.key == key).children
        return [row.label for row in rows]
