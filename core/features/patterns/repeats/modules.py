"""Finds where each imported name comes from, and which of a repository's files import each other."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path

from ..parsing.sources import Source, language_of

# Each finds the module of an import, and the names that it brings.
_PYTHON_IMPORTS = (r"\n[ \t]*(?:from +(?P<module>\S+) +)?import +(?P<names>\([^)]*|[^#\n]*)",)
_SCRIPT_IMPORTS = (
    r"\n(?:import|export(?= *[{*]))\b(?P<names>[^;'\"]*?)(?:from)? *['\"](?P<module>[^'\"]*)",
    r"(?:const|let|var)\s*(?P<names>\{[^{}]*\}|[\w$]+) *= *require\(['\"](?P<module>[^'\"]*)",
)


def module_path(path: str) -> str:
    """Return a file's path as an import spells it: without its suffix, or as its folder."""
    return re.sub(r"(/index|/__init__)?(\.[cm]?[jt]sx?|\.pyw?)?$", "", path)


class Modules:
    """Follows imports through the repository's files."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self._imported_by = cache(self._read_imported)
        self._files = {module_path(path): path for path in paths if language_of(path)}

    def imports(self, source: Source) -> dict[str, set[str]]:
        """Return the origins of each imported name. For `from a.b import c as d`, that of `d` is `a/b/c`."""
        origins: dict[str, set[str]] = defaultdict(set)
        for form in _PYTHON_IMPORTS if source.language.is_python else _SCRIPT_IMPORTS:
            for found in re.finditer(form, f"\n{source.text}"):
                for item in re.sub(r"(?:#|//).*|\btype ", "", found["names"]).split(","):
                    first, *_, name = (re.findall(r"[\w$.*]+", item) or [""]) * 2
                    module, member = (found["module"], first) if found["module"] else (first, "")
                    origins[name.partition(".")[0]].add(self._origin(source, module, member))
        return origins

    def leads_to(self, start: str, goal: str) -> bool:
        """Tell whether one file imports the other, directly or through others."""
        reached = [start]
        for path in reached:
            reached += self._imported_by(path).difference(reached)
        return goal in reached

    def _read_imported(self, path: str) -> set[str]:
        origins = chain(*self.imports(Source.read(self.root, path)).values())
        return set(filter(None, map(self._file_of, origins)))

    def _file_of(self, origin: str) -> str | None:
        return self._files.get(origin) or self._files.get(posixpath.dirname(origin))

    def _origin(self, source: Source, module: str, member: str) -> str:
        """Return the path of what is imported: from the top if the repository has it, and else as spelled."""
        if source.language.is_python:  # each leading dot goes up one step from the file
            module = "../" * (len(module) - len(module.lstrip("."))) + module.lstrip(".").replace(".", "/")
        if module.startswith("."):
            start = source.path if source.language.is_python else f"{source.path}/.."
            return f"{module_path(posixpath.normpath(f'{start}/{module}'))}/{member}".removeprefix("./")
        # Any other import may start at a folder around the file, unless that is a Python package.
        spelled = f"{module_path(module.lstrip('@~/'))}/{member}".rstrip("/")
        starts = (source.path[: slash.end()] for slash in re.finditer("/", source.path))
        inside = [each + spelled for each in starts if not self._files.get(each[:-1], "").endswith(".py")]
        return next(filter(self._file_of, reversed(inside)), spelled)
