"""What `status --format line` costs beside a bare interpreter, with a tray running in a real panel."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.agents import payload
from support.desktop import private_desktop
from support.git import Repository
from support.timing import median_milliseconds
from support.user import SCRIPTS, User, move_home

LIMIT = 3


def main():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        move_home(pytest.MonkeyPatch(), Path(home))
        user, project = User(Path(home)), Repository(Path(home, "orbit"))
        project.commit("Begin")
        user.run("workspace", "add", project.path)
        with private_desktop("xfce", battery=True) as desktop:
            desktop.start("tidelamp", stderr=subprocess.DEVNULL)
            desktop.wait_for_icon()
            user.run("hook", input=payload("PermissionRequest"))
            commands = {
                "python -c pass": [SCRIPTS / "python", "-c", "pass"],
                "status --format line": [SCRIPTS / "tidelamp", "status", "--format", "line"],
                "status --json": [SCRIPTS / "tidelamp", "status", "--json"],
            }
            bare, line, _ = median_milliseconds(commands, rounds=100)
            user.run("quit")
    return line > LIMIT * bare


if __name__ == "__main__":
    sys.exit(main())
