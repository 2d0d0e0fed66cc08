"""The names of real processes, through both readers."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from support.loads import running
from support.needs import linux_only, need_programs
from tidelamp.core.features.drain.processes import read_from_proc, read_from_psutil

pytestmark = linux_only
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
PYTHON, SHELL = "print(flush=True); input()", "echo; read _"
PERL, NODE = '$|=1; print "\\n"; <STDIN>', "console.log(); process.stdin.resume()"


def names_of(*command, **options):
    with running(*command, **PIPES, **options) as program:
        program.stdout.readline()
        return {each.name for read in (read_from_proc, read_from_psutil) for each in read([program.pid])}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["python3", "my folder/sync.py", "secret"], "sync.py"),
        (["python3", "-uB", "-W", "ignore", "-Xutf8", "my folder/sync.py"], "sync.py"),
        (["python3", "-m", "backup", "secret"], "backup"),
        (["python3", "-mbackup", "secret"], "backup"),
        (["python3", "-c", PYTHON, "secret"], "python3"),
        (["python3", f"-uc{PYTHON}", "secret"], "python3"),
        (["sh", "-x", "./nightly", "secret"], "nightly"),
        (["python3", "-IEs", "--", "sync (1).py", "secret"], "sync (1).py"),
        (["sh", "-eu", "./nightly", "secret"], "nightly"),
        (["perl", "-I", "secret", "-w", "tidy.pl"], "tidy.pl"),
        (["node", "--expose-gc", "serve.js"], "serve.js"),
        (["bash", "-c", f"exec bash <(echo '{SHELL}')"], "bash"),
        (["sh", "-ec", SHELL, "secret"], "sh"),
        (["perl", "-we", PERL, "secret"], "perl"),
        (["node", "--no-warnings", "--max-old-space-size=99", "serve.js", "secret"], "serve.js"),
        (["node", f"--eval={NODE}", "secret"], "node"),
        (["node", "-r", "fs", "serve.js", "secret"], "serve.js"),
        (["bash", "-euo", "pipefail", "./nightly", "secret"], "nightly"),
        (["perl", "-W", "tidy.pl", "secret"], "perl"),
        (["node", "-e", f"process.title = 'npm exec foo --token=secret'; {NODE}"], "npm"),
        (["node", "-e", f"process.title = 'npm i secret'; {NODE}"], "npm"),
        (["perl", "-e", f"$0 = 'worker: user=secret'; {PERL}"], "worker"),
    ],
)
def test_a_script_goes_by_its_base_name_and_no_other_argument_does(tmp_path, command, name):
    (tmp_path / "my folder").mkdir()
    for file, text in {
        "my folder/sync.py": PYTHON,
        "backup.py": PYTHON,
        "sync (1).py": PYTHON,
        "nightly": SHELL,
        "tidy.pl": PERL,
        "serve.js": NODE,
    }.items():
        (tmp_path / file).write_text(text)
    (tmp_path / "python3").symlink_to(sys.executable)
    if command[0] != "python3":
        need_programs(command[0])
    program = tmp_path / "python3" if command[0] == "python3" else command[0]
    assert names_of(program, *command[1:], cwd=tmp_path) == {name}


@pytest.mark.parametrize("kind", ["file", "link", "script"])
def test_a_long_name_is_whole(tmp_path, kind):
    program = tmp_path / "org.example.photo-sync"
    if kind == "script":
        program.write_text(f"#!/bin/sh\n{SHELL}")
        program.chmod(0o755)
    else:
        (shutil.copy if kind == "file" else os.symlink)("/bin/sh", program)
    assert names_of(program, "-c", SHELL) == {program.name}


def test_a_helper_that_was_started_as_exe_goes_by_its_file(tmp_path):
    assert names_of(
        shutil.copy("/bin/sh", tmp_path / "chatapp"), "-c", f"exec /proc/self/exe -c '{SHELL}'"
    ) == {"chatapp"}


@pytest.mark.parametrize("label", ["Web Content", "Isolated Web Content"])
def test_a_helper_that_labels_itself_goes_by_its_file(tmp_path, label):
    browser = shutil.copy("/bin/sh", tmp_path / "waterfox")
    assert names_of(browser, "-c", f"printf '{label}' >/proc/$$/comm; {SHELL}") == {"waterfox"}


def test_a_system_error_of_psutil_costs_only_that_process(monkeypatch):
    def name(process, real=psutil.Process.name):
        if process.pid == os.getpid():
            raise SystemError
        return real(process)

    monkeypatch.setattr(psutil.Process, "name", name)
    assert [each.pid for each in read_from_psutil([os.getpid(), os.getppid()])] == [os.getppid()]


def test_a_start_time_does_not_move_with_the_time_of_boot(monkeypatch):
    (before,) = read_from_psutil([os.getpid()])
    monkeypatch.setattr(psutil.Process, "create_time", lambda _: 12345)
    assert [each.identity for each in read_from_psutil([os.getpid()])] == [before.identity]
