"""A stand-in Mac: while it is in use, every installed command runs as darwin. See tests/macos/stand_in."""

import json
import os
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.headless import running_tray
from support.needs import ROOT
from support.user import User
from support.waiting import wait_for
from tidelamp.core.system.folders import Folders

_FACTS = {"darwin": "25.1.0", "framework": "", "percent": 80, "timer_speed": 10}
# Each call is a file of its arguments. A program prints NAME.says, if there is one.
_PROGRAM = """#!/bin/sh
call="$STAND_IN_MAC/calls/$(date +%s%N)-$$.${0##*/}"
printf '%s\\0' "$@" > "$call-draft" && mv "$call-draft" "$call"
case "${0##*/} $*" in
    caffeinate*) exec tail -f /dev/null --pid "$3" ;;
    pbcopy*) exec cat > "$STAND_IN_MAC/clipboard" ;;
    *AppleSmartBatteryPack*) cat "$0.pack.says" ;;
    *) cat "$0.says" ;;
esac 2>/dev/null || true
"""


@contextmanager
def stand_in_mac(home, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # short enough for a socket
        monkeypatch.setenv("STAND_IN_MAC", folder)
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/macos/stand_in"))
        yield Mac(home, Path(folder))


class Mac(User):
    """Its terminal has the `XDG_*` variables, and its login tray has none."""

    def __init__(self, home, machine):
        super().__init__(home)
        self.xdg_folders = self.folders
        support = home / "Library/Application Support/tidelamp"
        self.folders = Folders(support, support, home / "Library/Logs/tidelamp")
        self.machine = machine
        self._facts = {}
        for name in ("bin", "calls"):
            (machine / name).mkdir()
        for name in ("osascript", "open", "ioreg", "pmset", "caffeinate", "pbcopy", "launchctl"):
            (machine / "bin" / name).write_text(_PROGRAM)
            (machine / "bin" / name).chmod(0o755)
        self.set(**_FACTS)

    def set(self, **facts):
        self._facts |= facts
        (self.machine / "draft").write_text(json.dumps(self._facts))
        (self.machine / "draft").replace(self.machine / "facts.json")

    def answer(self, program, text):
        (self.machine / "bin" / f"{program}.says").write_text(text)

    def calls(self, program):
        """The arguments of each, oldest first."""
        return [call.read_text().split("\0")[:-1] for call in sorted(self.machine.glob(f"calls/*.{program}"))]

    def shown(self, kind):
        """The texts that osascript was given with a script that has `display KIND`."""
        return [" ".join(call[2:]) for call in self.calls("osascript") if f"display {kind}" in call[1]]

    @contextmanager
    def login_tray(self):
        names = (name for name in os.environ if not name.startswith("XDG_"))
        env = {name: os.environ[name] for name in names} | {"XPC_SERVICE_NAME": "app.tidelamp.Tidelamp"}
        (self.machine / "mouse").unlink(missing_ok=True)
        with running_tray(self, env=env) as tray:
            wait_for((self.machine / "mouse").exists, what="AppKit's loop")
            yield tray

    def click(self, *path):
        shown = self.try_click(*path)
        assert shown or path == ("Log Out",), f"no row {path} in {self.menu_text()}"
        return shown

    def try_click(self, *path):
        """Open the menu and click the row whose labels start so. Returns what was on show."""
        with socket.socket(socket.AF_UNIX) as mouse:
            mouse.settimeout(30)
            mouse.connect(str(self.machine / "mouse"))
            mouse.sendall(json.dumps(path).encode())
            return json.load(mouse.makefile())

    def menu_text(self):
        return json.dumps(self.click()["rows"], ensure_ascii=False)

    def findings(self, subject):
        return [(each["verdict"], each["text"]) for each in self.json("doctor") if each["subject"] == subject]
