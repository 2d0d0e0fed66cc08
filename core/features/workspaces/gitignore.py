"""What git's ignore files exclude.

Folders are named from the scan's top, like "/" or "/src/app/".
"""

import os
import re
import time
import warnings
from codecs import BOM_UTF8
from collections.abc import Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from .plain_files import read_plain

IGNORE_FILE = ".gitignore"
_MAX_MEGABYTES = 1
MAX_BYTES = _MAX_MEGABYTES * 1_000_000
_MAX_RULES = 10_000
_LINE = r"(?m)^(?!#)(?: *+(?:\\.?|[^\\ \n]))++"  # without its trailing spaces, unless they are escaped
_MAX_LENGTH = 1000
_MAX_DOUBLE_STARS = 4  # each further one multiplies the cost of a rule that nobody would write
_WILDCARD = r"\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]?|[*?]|\\.?"
_BEYOND_FNMATCH = r"\*\*|\\|\[(?!\w+\])"
_CHARACTER_CLASSES = {  # pathspec does not know these
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9A-Fa-f",
}


class IgnoreRule:
    def __init__(self, line: str, home: str) -> None:
        self.keeps = line.startswith("!")
        self.folders_only = line.endswith("/")
        glob = re.sub(r"\*{3,}", "**", line.removeprefix("!").removesuffix("/"))
        self._home = home
        self._glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
        parent, _, name = self._glob.rpartition("/")
        self.needle = _longest_plain_run(f"/{name}/")  # "/NAME/" holds it for every name that matches
        self.folder_needle = _longest_plain_run(f"/{parent}/") if parent else "/"
        self._in_any_folder = parent == "**"
        glob = name if self._in_any_folder else self._glob
        self._simple_glob = None if re.search(_BEYOND_FNMATCH, glob) else glob

    def matches(self, folder: str, names: Collection[str]) -> list[str]:
        start = "" if self._in_any_folder else folder[len(self._home) :]
        return [name for name in names if self.needle in f"/{name}/" and self._fits(start + name)]

    def _fits(self, path: str) -> bool:
        if glob := self._simple_glob:  # with as many slashes in both, no star can stand for one
            return path.count("/") == glob.count("/") and fnmatchcase(path, glob)
        return bool(self._expression and self._expression.fullmatch(f"top/{path}"))

    @cached_property
    def _expression(self) -> re.Pattern[str] | None:
        """pathspec costs the tray 2 MB, so it is loaded only once a rule that needs it may match."""
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        glob = self._glob + "/*" if self._glob.rpartition("/")[2] == "**" else self._glob
        for name, characters in _CHARACTER_CLASSES.items():
            glob = glob.replace(name, characters)
        # "top/" keeps pathspec from its short cuts, whose expressions match only part of a path.
        with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            translated = GitIgnoreSpecPattern.pattern_to_regex(f"top/{glob}")[0]
            if isinstance(translated, str) and glob.count("**/") <= _MAX_DOUBLE_STARS:
                return re.compile(_without_backtracking(translated), re.DOTALL)
        return None  # to git, too, a malformed rule matches nothing


class IgnoreRules(NamedTuple):
    """All that holds in one folder."""

    listed: tuple[IgnoreRule, ...] = ()  # outermost first
    in_repository: bool = False
    ignores_case: bool = False
    tracked_anyway: Mapping[str, set[str]] = {}  # by folder: such files, and the folders that lead to them

    def with_file_in(self, path: str, folder: str) -> "IgnoreRules":
        try:
            return self.with_lines(read_plain(Path(path, IGNORE_FILE), _MAX_MEGABYTES) or b"", folder)
        except (OSError, TidelampError):
            return self  # git, too, passes over one that is a link or cannot be read

    def with_lines(self, raw: bytes, folder: str) -> "IgnoreRules":
        try:
            text = os.fsdecode(raw.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n"))  # git, too, compares bytes
        except UnicodeError:
            return self
        if self.ignores_case:
            text, folder = text.lower(), folder.lower()
        lines = (line for line in re.findall(_LINE, text) if line.strip("!/") and len(line) <= _MAX_LENGTH)
        added = (IgnoreRule(line, folder) for line in islice(lines, _MAX_RULES - len(self.listed)))
        return self._replace(listed=(*self.listed, *added))

    def ignored(
        self, folder: str, names: list[str], subfolders: Collection[str], deadline: float
    ) -> set[str]:
        """Which of the `names` in `folder` are excluded. The last rule that matches decides.

        One look at the whole listing rules out most rules; trying each on each file would dwarf the scan.
        """
        if not self.listed:
            return set()
        spelled = names
        if self.ignores_case:
            folder = folder.lower()
            names, subfolders = [*map(str.lower, names)], [*map(str.lower, subfolders)]
        listings = ["/" + "/".join(each) + "/" for each in (names, subfolders)]
        excluded: set[str] = set()
        for rule in self.listed:
            if rule.folder_needle in folder and rule.needle in listings[rule.folders_only]:
                if time.monotonic() > deadline:
                    return set(spelled)  # rather uncounted than counted wrongly
                matched = rule.matches(folder, subfolders if rule.folders_only else names)
                (excluded.difference_update if rule.keeps else excluded.update)(matched)
        return {name for name in spelled if name.lower() in excluded} if self.ignores_case else excluded


def _longest_plain_run(glob: str) -> str:
    return max(re.split(_WILDCARD, glob), key=lambda run: len(run.strip("/")))


def _without_backtracking(expression: str) -> str:
    """Between two stars the first match is as good as any. Else `*a*a*a*a*a*a*b` would take hours."""
    star, between = r"\[\^/\]\*", r"(?:\[\^/\](?!\*)|[^/])*?"
    return re.sub(f"{star}({between})(?={star})", r"(?>[^/]*?\1)", expression)
