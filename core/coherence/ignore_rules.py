"""What `.gitignore` files exclude. Git itself is never run, so neither is anything in its configuration.

Matching each file against each rule would cost ten times the scan. Instead a rule first looks for its
longest plain run of text in a folder's whole listing, which for most rules settles the matter.
"""

import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from ..errors import TidelampError
from ..text import decode
from .plain_files import read_plain

IGNORE_FILE = ".gitignore"
_MAX_MEGABYTES = 1
_MAX_RULES = 10_000  # in force in one folder
_MAX_RULE_LENGTH = 1000
_MAX_DOUBLE_STARS = 4  # each further one multiplies the cost of a rule that nobody would write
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
    """One line of a `.gitignore`. Folders are named from the scan's top, like "/" or "/src/app/"."""

    def __init__(self, line: str, home: str) -> None:
        self.keeps = line.startswith("!")
        self.folders_only = line.endswith("/")
        glob = line.removeprefix("!").removesuffix("/")
        self._home = home
        self._glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
        parent, slash, name = self._glob.rpartition("/")
        self._in_any_folder = parent == "**"
        self._fixed_folder = None if re.search(_WILDCARD, parent) else home + parent + slash
        self.needle: str = max(re.split(_WILDCARD, f"/{name}/"), key=lambda run: len(run.strip("/")))
        needle_is_all = name != "**" and not re.search(_WILDCARD, name.strip("*"))  # as in x, x*, *x and *x*
        self._is_plain = needle_is_all and (self._in_any_folder or self._fixed_folder is not None)

    def matches(self, folder: str, names: Collection[str]) -> list[str]:
        if self._fixed_folder not in (None, folder) and not self._glob.endswith("**"):
            return []
        names = [name for name in names if self.needle in f"/{name}/"]
        if self._is_plain:
            return names if self._in_any_folder or folder == self._fixed_folder else []
        if not names or self._expression is None:
            return []
        start = "top/" if self._in_any_folder else "top/" + folder[len(self._home) :]
        return [name for name in names if self._expression.fullmatch(start + name)]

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


def _without_backtracking(expression: str) -> str:
    """Between two stars the first match is as good as any. Else `*a*a*a*a*a*a*b` would take hours."""
    star, between = r"\[\^/\]\*", r"(?:\[\^/\](?!\*)|[^/])*?"
    return re.sub(f"{star}({between})(?={star})", r"(?>[^/]*?\1)", expression)


def _parse_rules(text: str, home: str) -> Iterator[Rule]:
    for line in map(_without_trailing_spaces, text.split("\n")):
        if line.strip("!/") and not line.startswith("#") and len(line) <= _MAX_RULE_LENGTH:
            yield Rule(line, home)


def _without_trailing_spaces(line: str) -> str:
    bare = line.rstrip(" ")
    is_escaped = (len(bare) - len(bare.rstrip("\\"))) % 2
    return line[: len(bare) + is_escaped]


def with_rules_of(path: Path, folder: str, outer_rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """`outer_rules`, then those of the `.gitignore` in the folder at `path`."""
    try:
        text = decode(read_plain(path / IGNORE_FILE, _MAX_MEGABYTES) or b"")
    except (OSError, TidelampError):
        return outer_rules  # git, too, passes over one that is a link or cannot be read
    return (*outer_rules, *islice(_parse_rules(text, folder), _MAX_RULES - len(outer_rules)))


def ignored(
    rules: Sequence[Rule],
    folder: str,
    names: Sequence[str],
    subfolders: Collection[str],
    deadline: float = float("inf"),
) -> set[str]:
    """Which of the `names` in `folder` are excluded. The last rule that matches decides."""
    listing = "/" + "/".join(names) + "/"
    excluded: set[str] = set()
    for rule in [rule for rule in rules if rule.needle in listing]:
        if time.monotonic() > deadline:
            return set(names)  # rather uncounted than counted wrongly
        matched = rule.matches(folder, subfolders if rule.folders_only else names)
        (excluded.difference_update if rule.keeps else excluded.update)(matched)
    return excluded


def inherited_rules(root: Path) -> tuple[tuple[Rule, ...], str]:
    """The rules from above `root` when it is part of a repository, and its name from that one's top."""
    top = next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), root)
    rules: tuple[Rule, ...] = ()
    folder = "/"
    for name in root.relative_to(top).parts:
        rules = with_rules_of(top / folder[1:], folder, rules)
        if ignored(rules, folder, [name], [name]):
            return (), "/"  # such as a home folder under git that ignores all but its dotfiles
        folder += f"{name}/"
    return rules, folder
