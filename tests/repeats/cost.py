"""What `patterns check` costs for a small change, as the repository grows."""

import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from projects import TIDELAMP, commit, own_data

LEFT_OUT = {"test", "tests", "idle_test", "site-packages"}
RUNS = 5


def copy_library(into, every):
    library = Path(sysconfig.get_path("stdlib"))
    names = sorted(path.relative_to(library) for path in library.rglob("*.py"))
    names = [name for name in names if LEFT_OUT.isdisjoint(name.parts)]
    for name in {*names[::every], Path("argparse.py"), Path("shlex.py")}:
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(library / name, into / name)


def measure(folder, scratch, expect):
    """Seconds, CPU seconds with git's, and the largest process's MiB."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [TIDELAMP, "patterns", "check", folder, "--json"], env=own_data(scratch), stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == expect
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def change(folder, number):
    """A function of one module is copied to the end of another, of 2,600 lines."""
    source = (folder / "shlex.py").read_text("utf-8")
    copy = source[source.index("def _print_tokens") :].partition("\n\n")[0]
    with (folder / "argparse.py").open("a", encoding="utf-8") as file:
        file.write("\n" + copy.replace("_print_tokens", f"show_{number}") + "\n")


def main(scratch):
    print(f"(load average {os.getloadavg()[0]:.1f})")
    print(
        f"{'lines':>10}"
        + "".join(f"{name:>12}" for name in ("cold s", "CPU s", "MiB", "warm s", "CPU s", "MiB"))
    )
    for copies, every in ((1, 2), (1, 1), (3, 1)):
        folder = scratch / f"{copies}-{every}"
        for copy in range(copies):
            copy_library(folder / f"copy{copy}", every)
        commit(folder)
        lines = sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py"))
        cold, warm = measure(folder, scratch, expect=0), []
        for number in range(RUNS):
            change(folder / "copy0", number)
            warm.append(measure(folder, scratch, expect=1))
        figures = (*cold, *map(statistics.median, zip(*warm, strict=True)))
        print(f"{lines:>10,}" + "".join(f"{figure:>12.2f}" for figure in figures), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name).resolve())
