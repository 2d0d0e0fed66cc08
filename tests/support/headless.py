"""The installed tray with no desktop: everything but the icon."""

import subprocess
from contextlib import contextmanager

from support.user import SCRIPTS
from support.waiting import wait_for
from tidelamp.tray_app.service.client import is_running, stop_tray


@contextmanager
def running_tray(user, *prefix, **options):
    """Its output goes to `tray.log` in the home folder."""
    with (user.home / "tray.log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        tray = subprocess.Popen([*prefix, SCRIPTS / "tidelamp"], cwd=user.home, **streams | options)
    try:
        wait_for(lambda: tray.poll() is not None or is_running(user.folders), what="the tray to start")
        assert tray.poll() is None, tray_output(user)
        yield tray
        if tray.poll() is None:
            stop_tray(user.folders)
            tray.wait(20)
    finally:
        tray.kill()
        tray.wait()
    assert "Traceback" not in tray_output(user)
    if user.folders.log_file.exists():
        assert "Traceback" not in user.folders.log_file.read_text("utf-8")


def tray_output(user):
    return (user.home / "tray.log").read_text("utf-8")
