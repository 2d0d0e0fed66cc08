"""The installed tray in a real panel under a flood of hooks, pulses, commands and battery changes."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from support.agents import payload
from support.desktop import private_desktop
from support.user import User, move_home
from tidelamp.core.activity.spool import Spool
from tidelamp.core.store.database import Store
from tidelamp.tray_app.agents.hook import spool_event
from tidelamp.tray_app.service.client import ask, notify_tray

EVENTS_A_SECOND = 20
EVENTS = ("PreToolUse", "PostToolUse", "PermissionRequest", "PostToolUse", "Stop")


def one_second(second, desktop, user, project, sessions_end):
    began, spool = time.monotonic(), Spool(str(user.folders.data))
    desktop.battery.set(percent=abs(second % 196 - 98) + 2, plugged=second % 196 >= 98)
    (project / f"{second % 500}.py").write_text(str(second))
    if second % 5 == 0:
        user.run("pulse", f"second {second}")
    if sessions_end and second % 60 == 0:
        for number in range(EVENTS_A_SECOND // 5):
            end = payload("SessionEnd", session_id=f"{second // 60 - 1}-{number}")
            spool_event(spool, "claude-code", end.encode())
    for number in range(EVENTS_A_SECOND):
        event = payload(
            EVENTS[number % 5], session_id=f"{second // 60}-{number // 5}", tool_name=f"Tool{number}"
        )
        spool_event(spool, "claude-code", event.encode())
        notify_tray(user.folders)
        time.sleep(max(0, began + (number + 1) / EVENTS_A_SECOND - time.monotonic()))


def milliseconds(work):
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--sessions-end", action="store_true", help="else four more runs stay each minute")
    options = parser.parse_args()
    seconds = options.minutes * 60
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        move_home(pytest.MonkeyPatch(), Path(home))
        user, project = User(Path(home)), Path(home, "orbit")
        project.mkdir()
        user.run("workspace", "add", project)
        with private_desktop("xfce", battery=True) as desktop:
            tray = psutil.Process(desktop.start("tidelamp", stderr=subprocess.DEVNULL).pid)
            desktop.wait_for_icon()
            columns = ("minute", "RSS MiB", "threads", "descriptors", "store MB", "menu ms", "status ms")
            print("".join(f"{column:>12}" for column in columns))
            timings = []
            for second in range(1, seconds + 1):
                one_second(second, desktop, user, project, options.sessions_end)
                timings.append(
                    (milliseconds(desktop.menu), milliseconds(lambda: ask(user.folders, {"do": "status"})))
                )
                if second % 300 == 0 or second in (60, seconds):
                    size = user.folders.database.stat().st_size / 1e6
                    figures = (
                        second / 60,
                        tray.memory_info().rss / 2**20,
                        tray.num_threads(),
                        tray.num_fds(),
                        size,
                    )
                    medians = map(statistics.median, zip(*timings[-60:], strict=True))
                    print("".join(f"{figure:12.1f}" for figure in (*figures, *medians)), flush=True)
            user.run("quit")
        with Store(user.folders.database) as store:
            calls = store.query("SELECT COUNT(*) FROM activity WHERE kind = 'tool' AND outcome = 'ok'")[0][0]
        print(f"tool calls kept: {calls} of {seconds * EVENTS_A_SECOND * 2 // 5}")
        print(f"pulses kept: {len(user.json('log'))} of {seconds // 5}")
        print(f"tracebacks in the log: {user.folders.log_file.read_text().count('Traceback')}")


if __name__ == "__main__":
    main()
