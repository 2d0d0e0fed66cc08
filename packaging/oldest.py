"""usage: oldest.py

Prints each library of pyproject.toml pinned to the lowest version that it declares, as constraints.
"""

import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"


def main() -> None:
    project = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    for library in map(Requirement, project["dependencies"] + extras):
        if library.name == project["name"] or (library.marker and not library.marker.evaluate()):
            continue
        lowest = next((each.version for each in library.specifier if each.operator == ">="), None)
        if lowest is None:
            sys.exit(f"{library.name} declares no lowest version in pyproject.toml")
        print(f"{library.name}=={lowest}")


if __name__ == "__main__":
    main()
