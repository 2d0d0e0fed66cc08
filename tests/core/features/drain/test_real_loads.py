"""Shares of real processes. Each load runs wholly inside the measured time, so `wait4` has the truth."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from support.loads import COMPILE, SPIN, end_and_count, running, shell_named
from support.needs import linux_only, need_programs
from support.waiting import wait_for
from tidelamp.core.features.drain import processes
from tidelamp.core.features.drain.processes import read_processes
from tidelamp.core.features.drain.shares import Owner, shares_between, sweep

pytestmark = linux_only
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
COUNT = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done"


def owner(process):
    return Owner(process.pid, "claude-code", "Claude Code", "orbit")


def step(*programs):
    """Let each go on to its next pause."""
    for program in programs:
        print(file=program.stdin, flush=True)
    for program in programs:
        program.stdout.readline()


def percent_of(name, shares):
    return sum(each.cpu_percent for each in shares.programs if each.name == name)


@pytest.mark.parametrize("reader", ["read_from_proc", "read_from_psutil"])
def test_each_share_is_within_ten_points_of_the_kernels_count(tmp_path, monkeypatch, reader):
    need_programs("gcc", "make")
    monkeypatch.setattr(processes, "read_from_proc", getattr(processes, reader))
    (tmp_path / "Makefile").write_text(f"all: {' '.join(f't{n}' for n in range(40))}\nt%:\n\t@{COMPILE}\n")
    loads = {
        "Claude Code in orbit": ("agent", f"make -s -j2 -C '{tmp_path}'"),
        "steady": ("steady", f"{COUNT}; {COUNT}"),
        "a) b (c": ("a) b (c", f"{COUNT}; sleep 0.3"),
    }
    with ExitStack() as stack:
        programs = {
            name: stack.enter_context(
                running(shell_named(tmp_path, file), "-c", f"read _; {work}; echo; read _", **PIPES)
            )
            for name, (file, work) in loads.items()
        }
        before = sweep([owner(programs["Claude Code in orbit"])])
        step(*programs.values())
        shares = shares_between(before, sweep(before.owners.values()))
        step(*programs.values())
        for name, program in programs.items():
            counted = 100 * end_and_count(program) / shares.seconds
            print(f"{name}: {percent_of(name, shares)}% against the kernel's {counted:.1f}%")
            assert percent_of(name, shares) == pytest.approx(counted, abs=min(10, counted / 3))


def test_a_child_that_is_reaped_in_between_is_not_counted_for_its_earlier_work(tmp_path):
    child = f"sh -c '{COUNT}; echo; read _'"
    with running(shell_named(tmp_path, "agent"), "-c", f"{child}; echo; read _", **PIPES) as agent:
        agent.stdout.readline()
        before = sweep([owner(agent)])
        step(agent)
        after = sweep(before.owners.values())
    shares = shares_between(before, after)
    assert after.processes[agent.pid].reaped_seconds > 0.1
    assert percent_of("Claude Code in orbit", shares) / 100 * shares.seconds < 0.05


@pytest.mark.parametrize("detach", ["", "CLAUDE_PID=$$ setsid"], ids=["its group", "its environment"])
def test_what_an_agent_detached_before_any_sweep_is_still_its_own(detach):
    script = f"exec 3<&0; ({detach} sh -c 'echo $$; exec cat' <&3 &); sleep 600"
    with running("sh", "-c", script, **PIPES) as agent, running("sleep", "600") as stranger:
        orphan = int(agent.stdout.readline())
        wait_for(lambda: dict(sweep([owner(agent)]).owners[agent.pid].members).keys() >= {orphan})
        assert stranger.pid not in dict(sweep([owner(agent)]).owners[agent.pid].members)


def test_a_name_that_is_not_text_is_read(tmp_path):
    with running(shell_named(tmp_path, os.fsdecode(b"a\xff\n) R 1")), "-c", SPIN) as program:
        found = processes.read_processes([program.pid, 2**22 + 1])
    assert [(each.name, each.parent) for each in found.values()] == [("a\ufffd\n) R 1", os.getpid())]


def test_a_program_that_calls_itself_main_thread_goes_by_its_file():
    with running(
        "bash",
        "-c",
        "printf MainThread > /proc/$$/comm; echo; read _",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as node:
        node.stdout.readline()
        assert read_processes([node.pid])[node.pid].name == "bash"
