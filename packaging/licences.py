"""The licences of everything that a self-contained package carries."""

import re
import sys
import sysconfig
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def bundled_distributions(search_path: list[str]) -> list[Distribution]:
    """Return Tidelamp, followed by every library that it and its extras need on this system."""
    found: dict[str, Distribution] = {}
    visited: set[tuple[str, str]] = set()
    waiting = [("tidelamp", "all")]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in visited:
            continue
        visited.add(wanted)
        distribution = next(iter(distributions(name=name, path=search_path)), None)
        if distribution is None:
            sys.exit(f"{name} is not installed; install Tidelamp's wheel with its extra 'all' first")
        found[distribution.name] = distribution
        for needed in map(Requirement, distribution.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                waiting += [(needed.name, each) for each in ("", *needed.extras)]
    return sorted(found.values(), key=lambda each: (each.name != "tidelamp", each.name.lower()))


def licence_texts(bundled: list[Distribution]) -> str:
    return "".join(_section(f"{each.name} {each.version}", _texts(each)) for each in bundled)


def python_licence() -> str:
    folders = (Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    files = [file for folder in folders for file in folder.glob("LICENSE*.txt")]
    if not files:
        sys.exit(f"the Python in {sys.base_prefix} came without its licence; build with another")
    return _section(f"Python {sys.version.split()[0]}", [files[0].read_text("utf-8")])


def _texts(distribution: Distribution) -> list[str]:
    texts = [
        Path(file.locate()).read_text("utf-8", errors="replace")
        for file in distribution.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    return list(dict.fromkeys(texts)) or [_declared_licence(distribution)]


def _declared_licence(distribution: Distribution) -> str:
    """Return the licence's name and the authors, for a wheel that does not include the text."""
    fields = distribution.metadata
    names = [
        *(fields.get_all("License-Expression") or ()),
        *(fields.get_all("License") or ()),
        *(line for line in fields.get_all("Classifier") or () if line.startswith("License")),
    ]
    if not names:
        sys.exit(f"{distribution.name} states no licence, so it cannot be bundled")
    authors = [*(fields.get_all("Author") or ()), *(fields.get_all("Author-email") or ())]
    return "\n".join([*names, *authors])


def _section(title: str, texts: list[str]) -> str:
    rule = "=" * 79
    return f"{rule}\n{title}\n{rule}\n\n" + "".join(f"{text.strip()}\n\n" for text in texts)
