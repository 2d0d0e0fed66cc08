"""Runs other programs: never through a shell, with no console window, and with one-line errors."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import TidelampError, describe

Variables = Mapping[str, str | None]


class Finished(NamedTuple):
    code: int
    raw_output: bytes
    complaint: str

    @property
    def output(self) -> str:
        return self.raw_output.decode(errors="surrogateescape")  # it may be a path


def start_child(command: list[str], env: Variables | None = None, **options: Any) -> subprocess.Popen[bytes]:
    """Start a program, with a pipe on every stream that `options` does not name.

    `env` adds to the environment, and a value of `None` in it removes a variable.
    """
    variables = {name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # else a project's own git.exe would be run
    try:
        return subprocess.Popen[bytes](command, env=variables, **options)
    except OSError as error:
        raise TidelampError(f"cannot run {describe(error)}") from error


def finish_child(child: subprocess.Popen[bytes], text: str = "", seconds: float | None = None) -> Finished:
    """Give `text` to the program and wait for its end. After `seconds`, kill it and raise an error."""
    with child:
        try:
            output, complaint = child.communicate(text.encode(errors="replace"), seconds)
        except subprocess.TimeoutExpired as error:
            child.kill()
            raise TidelampError(f"{error.cmd[0]} did not finish in {seconds:g} seconds") from error
    return Finished(child.returncode, output or b"", (complaint or b"").decode(errors="replace").strip())


def run_child(
    command: list[str], *, seconds: float, text: str = "", env: Variables | None = None, **options: Any
) -> Finished:
    """Run a program to its end. Failing to start it, or a time-out, raises `TidelampError`."""
    return finish_child(start_child(command, env, **options), text, seconds)


def leave_running(child: subprocess.Popen[bytes], watch_seconds: float) -> int | None:
    """Let a program run on without becoming a zombie. Return its exit code if it ends that soon."""
    reaper = threading.Thread(target=child.wait, name="reaper", daemon=True)
    reaper.start()
    reaper.join(watch_seconds)
    return child.returncode


def python_module(package: str | None, name: str) -> list[str]:
    """Return the command that runs a module of `package` in a process of its own."""
    return [sys.executable, "-P", "-m", f"{package}.{name}"]
