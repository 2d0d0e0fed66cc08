"""Starts the tray or a command, and turns its failure into one line on stderr and an exit code."""

import errno
import io
import os
import sys

from ...core.errors import TidelampError, describe
from ...core.formats.text import one_line
from ...core.migrations.mac_folders import move_earlier_folders


def run_program(program: str, arguments: list[str]) -> int:
    """Run `tidelamp` or `field-strength`, and return its exit code."""
    _prepare_streams()
    try:
        if arguments[:1] != ["self-test"]:  # which must leave the user's folders alone
            move_earlier_folders()
        code = _run(program, arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except (TidelampError, OSError) as error:
        if _is_closed_pipe(error):
            # The reader has stopped reading. Without this, Python would complain of it again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"{program}: {one_line(describe(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, TidelampError) else 1
    except MemoryError:
        pass  # it is reported below, once the traceback has released the memory
    print(f"{program}: out of memory; close other programs, or use a smaller file", file=sys.stderr)
    return 1


def _run(program: str, arguments: list[str]) -> int:
    """Load only what was asked for: the tray needs no argument parser, and a command needs no tray."""
    if program == "field-strength":
        from .field_strength import run_field_strength

        return run_field_strength(arguments)
    if arguments:
        from .main import run_command

        return run_command(arguments)
    from ..service.app import run_tray

    return run_tray()


def _is_closed_pipe(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno == errno.EINVAL:  # how Windows reports it
        return sys.platform == "win32" and error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def _prepare_streams() -> None:
    """Make sure that printing never fails for a missing stream or a character that cannot be encoded."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a windowless program on Windows has none
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
