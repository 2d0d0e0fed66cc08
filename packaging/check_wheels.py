"""usage: check_wheels.py

Checks that installing ".[all]" needs no compiler on macOS or Windows, with any Python that Tidelamp names.
An installer takes a library's newest version even if only an older one has a wheel, so the libraries
are first resolved freely, and then just those versions must have wheels.
"""

import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
SYSTEMS = (
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "aarch64-pc-windows-msvc",
    "x86_64-pc-windows-msvc",
)
_CLASSIFIER = "Programming Language :: Python :: "
# pip obeys a library's upper limit on Python, but uv ignores it. So it is read from the copy installed here.
_PYTHONS_TAKEN = {
    f"{canonicalize_name(each.name)}=={each.version}": SpecifierSet(each.metadata.get("Requires-Python", ""))
    for each in distributions()
}


def problem(system: str, python: str) -> str | None:
    try:
        pins = _resolve(system, python, str(PYPROJECT), "--all-extras")
        _resolve(system, python, "-", "--no-deps", "--only-binary=:all:", "--offline", given=pins)
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.partition("hint:")[0].split())
    refusing = [pin for pin in pins.split() if python not in _PYTHONS_TAKEN.get(pin, SpecifierSet())]
    return f"this Python is refused by {', '.join(refusing)}" if refusing else None


def _resolve(system: str, python: str, *arguments: str, given: str = "") -> str:
    """Resolve the libraries for one system, and return a line for each, as NAME==VERSION."""
    uv = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    target = ["--python", sys.executable, "--python-platform", system, "--python-version", python]
    command = [*uv, "pip", "compile", "--no-header", "--no-annotate", *target, *arguments]
    return subprocess.run(command, input=given, check=True, capture_output=True, text=True).stdout


def main() -> int:
    classifiers = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["classifiers"]
    pythons = [each.removeprefix(_CLASSIFIER) for each in classifiers if each.startswith(_CLASSIFIER)]
    targets = list(product(SYSTEMS, pythons))
    with ThreadPoolExecutor(4) as pool:
        problems = list(pool.map(lambda target: problem(*target), targets))
    for (system, python), found in zip(targets, problems, strict=True):
        print(f"{system}, Python {python}: {found or 'ok'}")
    if any(problems):
        print("Leave the library out there, or hold it back, with a marker in pyproject.toml.")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
