"""A tmux server of the test's own, with one pane for each agent."""

import subprocess
import time
from contextlib import suppress

import psutil

from support.waiting import wait_for


class Tmux:
    def __init__(self, home, environment):
        self._home, self._environment = home, environment

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Agents leave daemons behind, which are known by the throw-away home that they inherit."""
        started = [each for each in psutil.process_iter() if self._is_ours(each)]
        for each in started:
            with suppress(psutil.NoSuchProcess):
                each.kill()

    def run(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._home / "tmux.sock", *arguments]
        return subprocess.check_output(command, env=self._environment, text=True, timeout=20)

    def open(self, folder, command):
        size, name = ("-x", "140", "-y", "50"), ("-P", "-F", "#{pane_id}")
        pane = Pane(self, self.run("new-session", "-d", *size, *name, "-c", folder, "sh").strip())
        pane.type(command)
        return pane

    def _is_ours(self, process):
        with suppress(psutil.Error):
            return process.environ().get("STARTED_BY_TEST") == str(self._home)
        return False


class Pane:
    def __init__(self, tmux, name):
        self._tmux, self.name = tmux, name

    def screen(self):
        return self._tmux.run("capture-pane", "-p", "-t", self.name)

    def wait_for(self, text, seconds=60):
        try:
            wait_for(lambda: text in self.screen() or time.sleep(0.15), seconds)
        except AssertionError:
            raise AssertionError(f"{text!r} never came:\n{self.screen()}") from None

    def type(self, line):
        self._tmux.run("send-keys", "-t", self.name, "-l", line)
        self.wait_for(line[-20:])
        time.sleep(0.5)  # an Enter that comes at once is taken for part of a paste
        self.press("Enter")

    def press(self, *keys):
        for key in keys:
            self._tmux.run("send-keys", "-t", self.name, key)
            time.sleep(0.3)  # or two Escapes read as one key

    def processes(self):
        """All that the pane's shell has started, parents first."""
        shell = int(self._tmux.run("display-message", "-p", "-t", self.name, "#{pane_pid}"))
        return psutil.Process(shell).children(recursive=True)
