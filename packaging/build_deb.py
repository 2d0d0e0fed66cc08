"""usage: build_deb.py WHEEL FOLDER

Builds a .deb for this machine's Debian or Ubuntu release. Their own Pillow, NumPy and others are older
than Tidelamp needs, so the package is a private environment on the system's Python. It has no
maintainer scripts: dpkg owns every file, the byte code included.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution
from pathlib import Path

from app_icons import write_hicolor
from licences import bundled_distributions, licence_texts

HERE = Path(__file__).resolve().parent
SYSTEM_PYTHON = Path("/usr/bin/python3").resolve()
HOME = Path("usr/lib/tidelamp")
LIBRARIES = HOME / "lib" / SYSTEM_PYTHON.name / "site-packages"

_NEVER_RUN = ("bin", "colour/htmlcov", "colour/examples", "colour/**/tests", "numpy/**/tests")
_SCRIPT = """#!/{home}/bin/python -I
import sys

from {module} import {function}

sys.exit({function}())
"""


def build(wheel: Path, out: Path) -> Path:
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "debian/tidelamp")  # where dpkg-shlibdeps looks for private libraries
        _install_libraries(wheel, root)
        bundled = bundled_distributions([str(root / LIBRARIES)])
        _write_environment(bundled[0], root)
        _write_shared_files(bundled, root)
        _write_control(bundled[0], root)
        _run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", root, out)
    return max(out.glob("tidelamp_*.deb"), key=os.path.getmtime)


def debian_version(version: str) -> str:
    """Spell a Python version so that dpkg sorts it as pip does. A `~` sorts before anything, even the end."""
    return re.sub(r"(a|b|rc)(?=\d)", r"~\1", version).replace(".dev", "~~dev")


def _install_libraries(wheel: Path, root: Path) -> None:
    libraries = root / LIBRARIES
    pip = [sys.executable, "-m", "pip", "--python", SYSTEM_PYTHON, "install", "--quiet", "--no-compile"]
    _run(*pip, "--root-user-action=ignore", "--only-binary=:all:", "--target", libraries, f"{wheel}[all]")
    for pattern in _NEVER_RUN:
        for folder in list(libraries.glob(pattern)):
            shutil.rmtree(folder)
    for record in libraries.glob("*.dist-info/direct_url.json"):  # it names the builder's folder
        record.unlink()
    compiling = ["-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", root, "-p", "/", libraries]
    _run(SYSTEM_PYTHON, "-m", "compileall", *compiling)


def _write_environment(tidelamp: Distribution, root: Path) -> None:
    """Write a virtual environment, so that hooks and dialogs can start `sys.executable` and find Tidelamp."""
    _write(root / HOME / "pyvenv.cfg", "home = /usr/bin\ninclude-system-site-packages = false\n")
    _link(root / HOME / "bin/python", f"../../../bin/{SYSTEM_PYTHON.name}")
    for command in tidelamp.entry_points.select(group="console_scripts"):
        script = root / HOME / "bin" / command.name
        _write(script, _SCRIPT.format(home=HOME, module=command.module, function=command.attr))
        script.chmod(0o755)
        _link(root / "usr/bin" / command.name, f"../lib/tidelamp/bin/{command.name}")


def _write_shared_files(bundled: list[Distribution], root: Path) -> None:
    share = root / "usr/share"
    write_hicolor(share / "icons/hicolor")
    _write(share / "applications/tidelamp.desktop", (HERE / "linux/tidelamp.desktop").read_text("utf-8"))
    _write(share / "doc/tidelamp/copyright", licence_texts(bundled))
    for shell, file in {
        "bash": "bash-completion/completions/tidelamp",
        "zsh": "zsh/vendor-completions/_tidelamp",
    }.items():
        _write(share / file, _run(sys.executable, "-P", "-m", "tidelamp.tray_app", "completion", shell))


def _write_control(tidelamp: Distribution, root: Path) -> None:
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    system = platform.freedesktop_os_release()
    release = system["ID"] + system.get("VERSION_ID", "")
    control = (HERE / "linux/control.in").read_text("utf-8")
    _write(root / "DEBIAN/md5sums", _run("md5sum", *(file.relative_to(root) for file in files), cwd=root))
    _write(
        root / "DEBIAN/control",
        control.format(
            version=f"{debian_version(tidelamp.version)}-1+{release}",
            architecture=_run("dpkg", "--print-architecture").strip(),
            maintainer=os.environ.get("DEB_MAINTAINER") or tidelamp.metadata["Author"],
            kibibytes=sum(-(-file.stat().st_size // 1024) for file in files),
            python=SYSTEM_PYTHON.name,
            libraries=_system_libraries(root, [file for file in files if ".so" in file.suffixes]),
        ),
    )


def _system_libraries(root: Path, binaries: list[Path]) -> str:
    """Return the packages, with versions, that the compiled modules link against."""
    _write(root.parent / "control", "Source: tidelamp\n\nPackage: tidelamp\nArchitecture: any\n")
    private = [f"-l{folder}" for folder in (root / LIBRARIES).glob("*.libs")]
    found = _run("dpkg-shlibdeps", "-O", "--warnings=0", *private, *binaries, cwd=root.parents[1])
    return found.strip().removeprefix("shlibs:Depends=")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _link(path: Path, target: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def _run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not shutil.which("dpkg-shlibdeps"):
        sys.exit("building a .deb needs Debian or Ubuntu with the package dpkg-dev")
    print(build(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
