"""Turns failures into one line on stderr and the right exit code."""

import errno
import io
import os
import sys
from collections.abc import Callable

from ...core.errors import TidelampError, describe
from ...core.formats.text import one_line


def guarded(program: str, run: Callable[[], int]) -> int:
    _prepare_streams()
    try:
        if sys.platform == "darwin" and sys.argv[1:2] != ["self-test"]:
            from ..service.one_folder import bring_together

            bring_together()
        code = run()
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except (TidelampError, OSError) as error:
        if _is_closed_pipe(error):
            # The reader has seen enough. Without this, Python complains again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"{program}: {one_line(describe(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, TidelampError) else 1
    except MemoryError:
        pass  # told below, once the traceback has let go of what filled the memory
    print(f"{program}: out of memory; close other programs, or use a smaller file", file=sys.stderr)
    return 1


def _is_closed_pipe(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno == errno.EINVAL:  # all that Windows says of one
        return sys.platform == "win32" and error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a windowless program on Windows has none
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
