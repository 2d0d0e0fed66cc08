"""usage: check_wheels.py

Checks that `pip install ".[all]"` needs no compiler on any system and Python that Tidelamp names.
An installer takes a library's newest version even if only an older one has a wheel, so the libraries
are resolved twice, freely and from wheels alone, and the two answers must agree.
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
    "aarch64-manylinux_2_28",
    "x86_64-manylinux_2_28",
)
_CLASSIFIER = "Programming Language :: Python :: "
# Uv ignores a library's newest Python, which pip obeys, so that is read from those installed here.
_PYTHONS_TAKEN = {
    f"{canonicalize_name(each.name)}=={each.version}": SpecifierSet(each.metadata.get("Requires-Python", ""))
    for each in distributions()
}


def problem(system: str, python: str) -> str | None:
    try:
        pins = _resolve(system, python)
        unbuilt = pins - _resolve(system, python, "--only-binary=:all:")
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.split())
    if refusing := [pin for pin in pins if python not in _PYTHONS_TAKEN.get(pin, SpecifierSet())]:
        return f"this Python is refused by {', '.join(sorted(refusing))}"
    return f"no wheel for {', '.join(sorted(unbuilt))}" if unbuilt else None


def _resolve(system: str, python: str, *options: str) -> set[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", PYPROJECT, "--all-extras", "--system-certs"]
    target = ["--python", sys.executable, "--python-platform", system, "--python-version", python]
    bare = ["--quiet", "--no-header", "--no-annotate"]
    done = subprocess.run([*command, *target, *bare, *options], check=True, capture_output=True, text=True)
    return set(done.stdout.split())


def main() -> int:
    classifiers = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["classifiers"]
    pythons = [each.removeprefix(_CLASSIFIER) for each in classifiers if each.startswith(_CLASSIFIER)]
    targets = list(product(SYSTEMS, pythons))
    with ThreadPoolExecutor(3) as pool:
        problems = list(pool.map(lambda target: problem(*target), targets))
    for (system, python), found in zip(targets, problems, strict=True):
        print(f"{system}, Python {python}: {found or 'ok'}")
    if any(problems):
        print("Leave the library out there, or hold it back, with a marker in pyproject.toml.")
    return int(any(problems))


if __name__ == "__main__":
    sys.exit(main())
