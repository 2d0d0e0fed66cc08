"""Real processes under known loads, and the kernel's own count of what they use."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

SPIN = "while :; do :; done"
COMPILE = "echo 'int f(int x) { return x * x; }' | gcc -O2 -c -xc - -o /dev/null"


def shell_named(folder, name):
    """Linux names a process after the file that was run."""
    (folder / name).symlink_to(shutil.which("sh"))
    return folder / name


@contextmanager
def running(*command, **options):
    """It leads a process group, which ends with it."""
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def end_and_count(process):
    """The seconds used by it and by all that it waited for, from `wait4` and not from /proc."""
    usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime
