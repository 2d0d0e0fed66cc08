"""Learns that a command was approved from its process, for the agents that report nothing until it ends.

A request that is wrongly taken as answered would be missed, so in any doubt it stays.
"""

import os
import sys
import time
from contextlib import suppress

import psutil

from ...agents.adapter import adapter_of
from ...agents.reports import TraceSource
from ...system.identity import start_time
from .sessions import Session
from .terminals.processes import PROCESS_ERRORS, is_agent, start_of, variable_of

_YOUNGEST_SECONDS = 1  # By this age, the hook of any other call that started the process has reported.


def asking_since(session: Session) -> float:
    """Return since when only an approval could have started a command in the session, or else 0."""
    is_alone = len(session.open_calls) <= 1 and not session.subagents
    tools = [question.tool for question in session.questions]
    shell_tool = adapter_of(session.agent).shell_tool
    return session.last_event if is_alone and shell_tool and tools == [shell_tool] else 0


def command_start(source: TraceSource, since: float, ruled_out: set[int]) -> float | None:
    """Return when the agent started a command that still runs, if that was after `since`.

    Every other process is added to `ruled_out`, so that a later call for this request need not read it again.
    """
    pids = set(psutil.pids())
    ruled_out &= pids
    for pid in pids - ruled_out:
        with suppress(*PROCESS_ERRORS):
            if (age := _age_of(pid)) < _YOUNGEST_SECONDS:
                continue
            if (began := time.time() - age) > since and _is_command(psutil.Process(pid), source):
                return began
        ruled_out.add(pid)
    return None


def _age_of(pid: int) -> float:
    """Return for how long a process has run. On Linux, psutil's start time can be a second too early."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME) - (start_of(pid) or 0) / os.sysconf("SC_CLK_TCK")
    return time.time() - start_time(psutil.Process(pid))


def _is_command(process: psutil.Process, source: TraceSource) -> bool:
    """Tell whether the session's shell tool started the process itself. An earlier command's child is not."""
    adapter = adapter_of(source.agent)
    mark, parent = variable_of(process, adapter.shell_variable), process.parent()
    if not (mark and parent) or variable_of(parent, adapter.shell_variable):
        return False
    if adapter.shares_a_daemon:
        return mark == source.session and is_agent(parent, source.agent)
    return parent.pid == source.pid
