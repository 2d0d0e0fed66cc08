"""A new user with an empty home folder, who runs the installed commands."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

from tidelamp.core.system.folders import Folders

SCRIPTS = Path(os.environ.get("TIDELAMP_TEST_SCRIPTS") or sysconfig.get_path("scripts"))
_DESKTOP_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP")
_AGENT_VARIABLES = ("CLAUDE_CONFIG_DIR", "CLAUDE_PID", "CODEX_HOME", "COPILOT_HOME")


def move_home(monkeypatch, home):
    """Keep this process and its children out of the real home folder and off the real desktop."""
    for name in (*_DESKTOP_VARIABLES, *_AGENT_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_DATA_HOME": home / ".local/share",
        "XDG_STATE_HOME": home / ".local/state",
        "XDG_CACHE_HOME": home / ".cache",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": home / "AppData",
        "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
        "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={home}/no-bus",
    }.items():
        monkeypatch.setenv(name, str(value))


class User:
    def __init__(self, home):
        self.home = home
        self.folders = Folders.for_user()

    def run(self, *arguments, program="tidelamp", expect=0, **options):
        """Run a command and check its exit code, unless `expect` is None. A traceback always fails."""
        defaults = {"cwd": self.home, "timeout": 60, "encoding": "utf-8", "capture_output": True}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        done = subprocess.run([SCRIPTS / program, *map(str, arguments)], **defaults | options)
        assert "Traceback" not in str(done.stderr), done.stderr
        assert expect in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def write_settings(self, text):
        self.folders.config.mkdir(parents=True, exist_ok=True)
        self.folders.settings_file.write_text(text, encoding="utf-8")
