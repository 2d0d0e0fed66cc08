"""Shows findings and discoveries as text for people, and as JSON."""

import os
import shlex
import textwrap
from difflib import unified_diff
from itertools import islice
from typing import Any, TextIO

from ....core.features.patterns.discovery import Discovery
from ....core.features.patterns.parsing.sources import Source
from ....core.features.patterns.parsing.syntax import UnparsableError
from ....core.features.patterns.paths import from_here
from ....core.features.patterns.project import Project
from ....core.features.patterns.rewrites.findings import Finding
from ....core.formats.text import count_of, one_line
from ..output import paint

_BOLD, _DIM, _RED, _GREEN, _YELLOW = 1, 2, 31, 32, 33
_SAMPLE_LINES = 12
_SHOWN_PLACES = 6
_SHOWN_FILLINGS = 4


def command_for(project: Project, action: str) -> str:
    """Return the command that does `action` to the same files, as typed from here."""
    target = from_here(project.target)
    quoted = f'"{target}"' if os.name == "nt" else shlex.quote(target)
    return f"tidelamp patterns {action}" + ("" if target == "." else f" {quoted}")


def heading(text: str) -> str:
    return paint(text, _BOLD)


def show_finding(project: Project, finding: Finding, stream: TextIO | None = None) -> None:
    doubt = one_line(finding.doubt)
    verdict = paint("safe", _GREEN) if finding.safe else paint(f"suggestion: {doubt}", _YELLOW)
    facts = [finding.pattern, *([f"score {finding.score:.2f}"] if finding.score else []), f"id {finding.id}"]
    lines = [
        f"{heading(project.place(finding.path, finding.line))}  {finding.title}",
        f"{verdict}{paint(' · ' + ' · '.join(facts), _DIM)}",
        *_diff(finding),
    ]
    print(*lines, "", sep="\n", file=stream)


def _diff(finding: Finding) -> list[str]:
    old, new = ((finding.lead + text + finding.trail).split("\n") for text in (finding.before, finding.after))
    lines = islice(unified_diff(old, new, n=len(old)), 3, None)  # one hunk, without its headers
    colours = {"-": _RED, "+": _GREEN}
    return [paint(f"{line[0]} {_visible(line[1:])}", colours.get(line[0])) for line in lines]


def show_discovery(project: Project, found: Discovery) -> None:
    print(heading(one_line(found.signature)))
    facts = f"{len(found.places)} places of {found.lines} lines · id {found.id}"
    print(paint(f"saves {count_of(found.lines_saved, 'line')}", _GREEN) + paint(f" · {facts}", _DIM))
    for line in _cut(_sample_of(project, found).split("\n"), _SAMPLE_LINES):
        print(f"  {paint('|', _DIM)} {_visible(line)}")
    for hole, fillings in found.holes.items():
        distinct = [one_line(" ".join(text.split()), 30) for text in dict.fromkeys(fillings)]
        print(f"  {hole} is {', '.join(_cut(distinct, _SHOWN_FILLINGS))}")
    for each in found.places[:_SHOWN_PLACES]:
        print(f"  {project.place(each.path, each.line)}  {paint(one_line(each.function, 60), _DIM)}")
    if len(found.places) > _SHOWN_PLACES:
        print(f"  and {len(found.places) - _SHOWN_PLACES} more")
    print()


def _cut(items: list[str], limit: int) -> list[str]:
    return items[:limit] + ["…"] * (len(items) > limit)


def _sample_of(project: Project, found: Discovery) -> str:
    """Return the code at the discovery's first place."""
    first = found.places[0]
    try:
        lines = Source.read(project.root / first.path).text.split("\n")
    except (OSError, UnparsableError):
        return ""
    return textwrap.dedent("\n".join(lines[first.line - 1 : first.end_line]))


def finding_json(finding: Finding) -> dict[str, Any]:
    keys = ("id", "path", "line", "function", "pattern", "title", "before", "after", "score", "safe")
    return {key: getattr(finding, key) for key in keys} | {"doubt": finding.doubt or None}


def discovery_json(project: Project, found: Discovery) -> dict[str, Any]:
    facts = {key: value for key, value in found._asdict().items() if key != "fingerprint"}
    return facts | {"places": [each._asdict() for each in found.places], "code": _sample_of(project, found)}


def _visible(line: str) -> str:
    """Escape whatever in a line of code could steer the terminal, or be invisible."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line.expandtabs(4))
