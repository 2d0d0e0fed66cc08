"""A heavy year beside an empty store: the page, retention and the exports. Linux only."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.browser import chromium
from support.made_up_history import commit_through, live
from support.user import SCRIPTS, move_home
from tidelamp.core.features.history.retention import thin_history
from tidelamp.core.formats.times import DAY, MINUTE
from tidelamp.core.store.database import Store
from tidelamp.core.system.folders import Folders

NOW = time.time()
MEGABYTE = 1e6
PAINTED = "requestAnimationFrame(() => setTimeout(arguments[0]))"
SEARCH = """const search = document.getElementById("search");
    search.value = "the";
    search.dispatchEvent(new Event("input"));"""


def command(*arguments):
    """Its CPU seconds and peak MiB. The peak is polled, because `ru_maxrss` starts from this process's."""
    child = subprocess.Popen([SCRIPTS / "tidelamp", *arguments], stdout=subprocess.DEVNULL)
    peak = 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        lines = Path(f"/proc/{child.pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), peak)
        time.sleep(0.01)
    assert ended[1] == 0
    return f"{ended[2].ru_utime + ended[2].ru_stime:.2f} s CPU, {peak / 1024:.0f} MiB"


def cpu_so_far(browser):
    """Milliseconds on the page's thread since it opened, which other programs' load hardly stretches."""
    browser.execute_async_script(PAINTED)
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")


def page(browser, path, title):
    cost = command("history", "--out", path)
    runs = []
    for _ in range(5):
        browser.get("about:blank")
        browser.get(f"{path.as_uri()}#month")
        opening = cpu_so_far(browser)
        browser.execute_script(SEARCH)
        runs.append((opening, cpu_so_far(browser) - opening))
    opening, search = map(statistics.median, zip(*runs, strict=True))
    print(f"page, {title}: {path.stat().st_size / MEGABYTE:.2f} MB, made in {cost}")
    print(f"  CPU to open the month {opening:.0f} ms, and for a first search {search:.0f} ms")


def thin(folders, now, title):
    before, start = folders.database.stat().st_size, time.process_time()
    with Store(folders.database) as store:
        thin_history(store, now, 30)
    spent, after = time.process_time() - start, folders.database.stat().st_size
    print(f"thinning, {title}: {before / MEGABYTE:.1f} to {after / MEGABYTE:.1f} MB in {spent:.2f} s CPU")


with tempfile.TemporaryDirectory() as scratch, chromium() as browser, pytest.MonkeyPatch.context() as patch:
    home = Path(scratch)
    move_home(patch, home)
    folders = Folders.for_user()
    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    page(browser, home / "page.html", "empty store")
    life = {"step": MINUTE, "pulses_a_day": 20}
    live(folders, home, days=333, now=NOW - 32 * DAY, calls_a_day=100, **life)
    live(folders, home, days=32, now=NOW, calls_a_day=10_000, **life)
    commit_through(home, days=365, now=NOW, a_day=20)
    page(browser, home / "page.html", "a year never thinned")
    thin(folders, NOW, "the whole year at once")
    page(browser, home / "page.html", "a year")
    for form in ("csv", "json", "duckdb"):
        print(f"export, {form}:", command("export", "--format", form, "--out", home / form))
    live(folders, home, days=1, now=NOW // DAY * DAY + 2.9 * DAY, calls_a_day=10_000, **life)
    thin(folders, NOW + 3 * DAY, "after one more busy day")
