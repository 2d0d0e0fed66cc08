"""What `.gitignore` files exclude. Git itself is never run, so neither is anything in its configuration."""

import os
import time
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from ...errors import TidelampError
from ...text import decode
from .ignore_rule import Rule, parse_rules
from .plain_files import read_plain

IGNORE_FILE = ".gitignore"
_MAX_MEGABYTES = 1
_MAX_RULES = 10_000


class RulesInForce:
    """The rules of one folder and of those above it, outermost first."""

    def __init__(self, rules: tuple[Rule, ...] = ()) -> None:
        self.rules = rules
        self._by_name: dict[str, list[int]] = {}
        self._needles: list[tuple[int, str]] = []
        for index, rule in enumerate(rules):
            if rule.exact_name is None:
                self._needles.append((index, rule.needle))
            else:
                self._by_name.setdefault(rule.exact_name, []).append(index)

    def with_those_of(self, path: Path, folder: str) -> "RulesInForce":
        try:
            text = decode(read_plain(path / IGNORE_FILE, _MAX_MEGABYTES) or b"")
        except (OSError, TidelampError):
            return self  # git, too, passes over one that is a link or cannot be read
        text = os.fsdecode(text.encode())  # as this locale spells the names in a listing
        return RulesInForce((*self.rules, *islice(parse_rules(text, folder), _MAX_RULES - len(self.rules))))

    def ignored(
        self, folder: str, names: list[str], subfolders: Collection[str], deadline: float = float("inf")
    ) -> set[str]:
        """Which of the `names` in `folder` are excluded. The last rule that matches decides.

        One look at the whole listing rules out most rules; trying each on each file would dwarf the scan.
        """
        listing = "/" + "/".join(names) + "/"
        candidates = [index for index, needle in self._needles if needle in listing]
        for name in self._by_name.keys() & names:
            candidates += self._by_name[name]
        excluded: set[str] = set()
        for index in sorted(candidates):
            if time.monotonic() > deadline:
                return set(names)  # rather uncounted than counted wrongly
            rule = self.rules[index]
            matched = rule.matches(folder, subfolders if rule.folders_only else names)
            (excluded.difference_update if rule.keeps else excluded.update)(matched)
        return excluded


def inherited_rules(root: Path) -> tuple[RulesInForce, str]:
    """The rules from above `root` when it is part of a repository, and its name from that one's top."""
    top = next((each for each in (root, *root.parents) if os.path.lexists(each / ".git")), root)
    rules, folder = RulesInForce(), "/"
    for name in root.relative_to(top).parts:
        rules = rules.with_those_of(top / folder[1:], folder)
        if rules.ignored(folder, [name], [name]):
            return RulesInForce(), "/"  # such as a home folder under git that ignores all but its dotfiles
        folder += f"{name}/"
    return rules, folder
