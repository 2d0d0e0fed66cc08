"""Drives tests/desktop/lamp.py: a real tray backend in a process of its own."""

import json
import subprocess
import sys
import threading

from support.needs import ROOT
from support.waiting import wait_for


class Lamp:
    def __init__(self, start=subprocess.Popen, **options):
        """`start` takes the command as a list."""
        command = [sys.executable, ROOT / "tests/desktop/lamp.py"]
        self.process = start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)
        self._events = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @classmethod
    def on(cls, desktop, **options):
        return cls(lambda command, **more: desktop.start(*command, **more), **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            assert self.process.wait(20) == 0
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            self._events.append(json.loads(line))

    def events(self, *kinds):
        return [event for event in self._events if event[0] in kinds]

    def send(self, verb, **options):
        print(json.dumps([verb, options]), file=self.process.stdin, flush=True)

    def tell(self, verb, **options):
        """Returns the error that it caused, or else `["Xlib"]` if that is loaded and `[]` if not."""
        count = len(self.events("done"))
        self.send(verb, **options)
        return wait_for(lambda: self.events("done")[count:], what=f"the lamp to {verb}")[0][1]

    def show(self, **options):
        return self.tell("show", **options)

    def wait_until(self, state, saying="", seconds=40):
        def reached():
            last = self.events("attached", "detached")[-1:]
            return last and last[0][0] == state and saying in last[0][-1]

        wait_for(reached, seconds, f"the lamp to be {state} {saying}")

    def wait_for_clicks(self, count):
        wait_for(lambda: len(self.events("clicked")) >= count, what="a click")
        return [argument or name for _, name, argument in self.events("clicked")]
