"""What the hook costs beside a bare interpreter, and whether 8 busy writers lose anything.

It installs a wheel into a fresh environment, because an editable install slows the bare interpreter
and would flatter the ratios. The commands take turns, so that other load falls on all alike.
"""

import json
import os
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROUNDS, WRITERS, EVENTS = 100, 8, 500
BARE, INSTALLED, PLAIN = "python -c pass", "as connect installs it", "tidelamp hook"
LIMITS = {BARE: 1.0, INSTALLED: 2.5, PLAIN: 3.5}


def payload(session):
    edit = {"file_path": "/projects/orbit/app.py", "new_string": "rows = [load(x) for x in paths]\n" * 100}
    event = {"hook_event_name": "PostToolUse", "session_id": session, "cwd": str(ROOT), "tool_name": "Edit"}
    return json.dumps(event | {"tool_input": edit, "tool_response": edit}).encode()


def install(folder):
    source = folder / "source"  # so that the build leaves nothing in the checkout
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "tests"))
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", source], check=True)
    subprocess.run([*pip, "uninstall", "--yes", "setuptools"], check=True)  # its .pth file slows each start
    return folder / "venv/bin"


def timed(command, given):
    """Milliseconds: elapsed, and on the processor."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, input=given, check=True)
    elapsed, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * elapsed, 1000 * (sum(after[:2]) - sum(before[:2]))


def compare(commands):
    rounds = [
        {name: timed(each, payload("timing")) for name, each in commands.items()} for _ in range(ROUNDS)
    ]
    medians = {
        name: [statistics.median(each[name][kind] for each in rounds) for kind in (0, 1)] for name in commands
    }
    print(f"{f'median of {ROUNDS}':24} elapsed ms  ratio  CPU ms  ratio  limit")
    bare_elapsed, bare_cpu = medians[BARE]
    for name, (elapsed, cpu) in medians.items():
        ratios = elapsed / bare_elapsed, cpu / bare_cpu
        print(f"{name:24} {elapsed:10.1f} {ratios[0]:6.2f} {cpu:7.1f} {ratios[1]:6.2f} {LIMITS[name]:6.1f}")
    return all(medians[name][0] <= limit * bare_elapsed for name, limit in LIMITS.items())


def flood(hook, status, database):
    def write(number):
        for _ in range(EVENTS):
            subprocess.run(hook, input=payload(f"writer-{number}"), check=True)

    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write, number) for number in range(WRITERS)]
        while wait(writers, timeout=2).not_done:
            subprocess.run(status, capture_output=True, check=True)  # it drains while they write
    subprocess.run(status, capture_output=True, check=True)
    with closing(sqlite3.connect(database)) as connection:
        [(stored, remainder)] = connection.execute(
            "SELECT COUNT(*), (SELECT SUM(gf3_trit) % 3 FROM intake_log) FROM activity"
            " WHERE kind = 'tool' AND session LIKE 'writer-%'"
        )
    print(f"{WRITERS} writers sent {WRITERS * EVENTS} events; {stored} are stored; trits mod 3 = {remainder}")
    return (stored, remainder) == (WRITERS * EVENTS, 0)


def main():
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        scripts = install(home)
        os.environ.clear()
        os.environ.update(HOME=name, PATH=os.defpath, LANG="C.UTF-8", CLAUDE_PID=str(os.getpid()))
        os.chdir(home)
        subprocess.run([scripts / "tidelamp", "connect", "claude-code"], capture_output=True, check=True)
        hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
        commands = {
            BARE: [scripts / "python", "-c", "pass"],
            INSTALLED: ["/bin/sh", "-c", hooks["PostToolUse"][0]["hooks"][0]["command"]],
            PLAIN: [scripts / "tidelamp", "hook"],
        }
        quick = compare(commands)
        database = next(home.rglob("spool")).with_name("tidelamp.db")
        whole = flood(commands[INSTALLED], [scripts / "tidelamp", "status"], database)
    return 0 if quick and whole else 1


if __name__ == "__main__":
    sys.exit(main())
