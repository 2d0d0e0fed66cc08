"""The modules that PyInstaller cannot find, or should not take, by following import statements."""

# pyright: basic, reportMissingImports=false
# (pyright cannot follow the mapping of `tidelamp.*` onto the checkout)

from pathlib import Path

import tidelamp.core

# Pulled in by code that Tidelamp never reaches: its Tk dialogs are for Linux only.
LEFT_OUT = [
    "tkinter",
    "setuptools",
    "pkg_resources",
    "pytest",
    "hypothesis",
    "trio",
    "rich",
    "pygments",
    "PIL._avif",
]

_IMPORTED_BY_NAME = {
    "win32": ["pystray._win32"],
    "darwin": ["pystray._darwin", "objc"],
}


def modules(platform: str) -> list[str]:
    """Return all of Tidelamp's modules, since commands, features and backends are loaded by name."""
    root = Path(tidelamp.core.__file__).parents[1]
    own = (file.relative_to(root.parent).with_suffix("").parts for file in sorted(root.rglob("*.py")))
    names = [".".join(parts).removesuffix(".__init__") for parts in own]
    return [*names, "colour", *_IMPORTED_BY_NAME.get(platform, ())]
