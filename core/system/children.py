"""Running other programs: never through a shell, and never leaving a zombie."""

import os
import sys
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import TidelampError, describe

if TYPE_CHECKING:
    from subprocess import Popen

Variables = Mapping[str, str | None]


class Finished(NamedTuple):
    code: int
    raw_output: bytes
    complaint: str

    @property
    def output(self) -> str:
        return self.raw_output.decode(errors="surrogateescape")  # it may be a path


def find_program(name: str) -> str | None:
    from shutil import which

    return which(name)


def is_installed(program: str) -> bool:
    return find_program(program) is not None


def start_child(command: list[str], env: Variables | None = None, **options: Any) -> "Popen[bytes]":
    """With a pipe on every stream that `options` does not name. `env` sets variables; `None` drops one."""
    import subprocess

    variables = {name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # else a project's own git.exe would be run
    try:
        return subprocess.Popen[bytes](command, env=variables, **options)
    except OSError as error:
        raise TidelampError(f"cannot run {describe(error)}") from error


def finish_child(child: "Popen[bytes]", text: str = "", seconds: float | None = None) -> Finished:
    from subprocess import TimeoutExpired

    with child:
        try:
            output, complaint = child.communicate(text.encode(errors="replace"), seconds)
        except TimeoutExpired as error:
            child.kill()
            raise TidelampError(f"{error.cmd[0]} did not finish in {seconds:g} seconds") from error
    return Finished(child.returncode, output or b"", (complaint or b"").decode(errors="replace").strip())


def run_child(
    command: list[str], *, seconds: float, text: str = "", env: Variables | None = None, **options: Any
) -> Finished:
    return finish_child(start_child(command, env, **options), text, seconds)


def leave_running(child: "Popen[bytes]", watch_seconds: float) -> int | None:
    """Its exit code, if it ends that soon."""
    reaper = threading.Thread(target=child.wait, name="reaper", daemon=True)
    reaper.start()
    reaper.join(watch_seconds)
    return child.returncode


def python_module(package: str | None, name: str) -> list[str]:
    """The command that runs a module of `package` in a process of its own."""
    return [sys.executable, "-P", "-m", f"{package}.{name}"]
