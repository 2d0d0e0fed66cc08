"""One line of a `.gitignore`. Folders are named from the scan's top, like "/" or "/src/app/".

Nearly every rule is a name with at most a star at each end, and needs no regular expression. Only the
rest load pathspec, which would cost the tray 2 MB.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property

_MAX_LENGTH = 1000
_MAX_DOUBLE_STARS = 4  # each further one multiplies the cost of a rule that nobody would write
_MAX_SPELLED_OUT_CHOICES = 2
_WILDCARD = r"\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]?|[*?]|\\.?"
_CHARACTER_CLASSES = {  # pathspec does not know these
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9A-Fa-f",
}


class Rule:
    def __init__(self, line: str, home: str) -> None:
        self.keeps = line.startswith("!")
        self.folders_only = line.endswith("/")
        glob = re.sub(r"\*{3,}", "**", line.removeprefix("!").removesuffix("/"))
        self._home = home
        self._glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
        parent, slash, name = self._glob.rpartition("/")
        self.exact_name = None if re.search(_WILDCARD, name) else name
        self.needle = _longest_plain_run(f"/{name}/")  # "/NAME/" holds it for every name that matches
        self._folder_needle = _longest_plain_run(f"/{parent}/") if parent else "/"
        self._in_any_folder = parent == "**"
        self._only_folder = None if name == "**" or re.search(_WILDCARD, parent) else home + parent + slash
        needle_is_all = name != "**" and not re.search(_WILDCARD, name.strip("*"))
        self._is_plain = needle_is_all and (self._in_any_folder or self._only_folder is not None)

    def matches(self, folder: str, names: Collection[str]) -> list[str]:
        if self._only_folder not in (None, folder) or self._folder_needle not in folder:
            return []
        names = [name for name in names if self.needle in f"/{name}/"]
        if self._is_plain or not names:
            return names
        start = "top/" if self._in_any_folder else "top/" + folder[len(self._home) :]
        return [name for name in names if self._expression and self._expression.fullmatch(start + name)]

    @cached_property
    def _expression(self) -> re.Pattern[str] | None:
        import warnings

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


def parse_rules(text: str, home: str) -> Iterator[Rule]:
    for line in map(_without_trailing_spaces, text.split("\n")):
        if line.strip("!/") and not line.startswith("#") and len(line) <= _MAX_LENGTH:
            yield from (Rule(spelling, home) for spelling in _spellings(line))


def _without_trailing_spaces(line: str) -> str:
    bare = line.rstrip(" ")
    is_escaped = (len(bare) - len(bare.rstrip("\\"))) % 2
    return line[: len(bare) + is_escaped]


def _spellings(line: str) -> list[str]:
    """The common `*.py[cod]` and `[Bb]in/` as the plain rules that they stand for."""
    choice = re.fullmatch(r"([^\[\\]*)\[(\w{1,4})\](.*)", line, re.ASCII)
    if choice is None or line.count("[") > _MAX_SPELLED_OUT_CHOICES:
        return [line]
    return [spelling for letter in choice[2] for spelling in _spellings(choice[1] + letter + choice[3])]


def _longest_plain_run(glob: str) -> str:
    return max(re.split(_WILDCARD, glob), key=lambda run: len(run.strip("/")))


def _without_backtracking(expression: str) -> str:
    """Between two stars the first match is as good as any. Else `*a*a*a*a*a*a*b` would take hours."""
    star, between = r"\[\^/\]\*", r"(?:\[\^/\](?!\*)|[^/])*?"
    return re.sub(f"{star}({between})(?={star})", r"(?>[^/]*?\1)", expression)
