"""Shows findings and discoveries as text or JSON, asks about findings, and writes those that get a yes."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from itertools import groupby, islice
from typing import Any, TextIO

from ....core.errors import InputError, describe
from ....core.features.patterns.discovery import Discovery
from ....core.features.patterns.editing import Editor, EditRefusedError
from ....core.features.patterns.learning import distrusted, learn_abstraction, update_last_scan
from ....core.features.patterns.parsing.sources import excerpt, from_here
from ....core.features.patterns.project import Project
from ....core.features.patterns.rewrites.findings import Finding
from ....core.formats.text import count_of, one_line
from ..command import Command, ask, paint, tell

_ANSWERS = ("y", "yes", "n", "no", "s", "skip", "", "q", "quit")
_BOLD, _DIM, _RED, _GREEN, _YELLOW = 1, 2, 31, 32, 33
_SAMPLE_LINES = 12
_SHOWN_PLACES = 6
_SHOWN_FILLINGS = 4


class Review:
    """Holds one command's questions, edits and verdicts."""

    def __init__(self, project: Project, command: Command) -> None:
        self._project, self._command = project, command
        self._distrusted = distrusted(project) - set(command.only)
        self.editor = Editor(project, tell)
        self._applied: list[Finding] = []
        self._rejected: list[Finding] = []
        self._held_back: list[Finding] = []
        self._was_answered = False
        self._stopped = False

    def run(self, findings: Sequence[Finding], digests: Mapping[str, str]) -> int:
        """Review the findings file by file. Return the exit code, which is 1 if a file was refused."""
        in_order = sorted(findings, key=lambda finding: (finding.path, finding.start))
        try:
            for path, in_file in groupby(in_order, key=lambda finding: finding.path):
                accepted: list[Finding] = []
                for finding in in_file:
                    if not any(map(finding.overlaps, accepted[-1:])) and self._accepts(finding):
                        accepted.append(finding)
                if accepted:
                    self._write(path, digests[path], accepted)
        finally:
            self._remember()
        self._report(findings)
        return 1 if self.editor.refused else 0

    def _accepts(self, finding: Finding) -> bool:
        """Tell whether to write the finding, asking the user unless `--yes` decides it."""
        is_distrusted = finding.pattern in self._distrusted and finding.id not in self._command.only
        if self._command.yes and finding.safe and is_distrusted:
            self._held_back.append(finding)
            return False
        if finding.lacks and not self._stopped:
            tell(f"{self._project.place(finding.path, finding.line)}: {one_line(finding.doubt)}")
            return False
        # After "quit" nothing more is asked. With --yes, only a model's answers are.
        if self._stopped or (self._command.yes and not finding.by_model):
            return self._command.yes and finding.safe
        show_finding(self._project, finding, sys.stderr if self._command.json else None)
        while (said := ask("Apply? [y]es, [n]o and never again, [S]kip, [q]uit:")) not in (*_ANSWERS, None):
            tell("Answer y, n, s or q.")
        if said is None and not self._was_answered and not self._command.yes:
            other_way = "" if finding.by_model else ", or add --yes for the safe ones"
            raise InputError(f"no answer came, so nothing was changed; answer in a terminal{other_way}")
        self._was_answered = True
        answer = "q" if said is None else said[:1]
        self._stopped = answer == "q"
        if answer == "n":
            self._rejected.append(finding)
        return answer == "y"

    def _write(self, path: str, digest: str, accepted: list[Finding]) -> None:
        accepted = [learn_abstraction(self._project, each) for each in accepted]
        try:
            self.editor.write(path, digest, accepted)
            self._applied += accepted
        except (EditRefusedError, OSError) as error:
            self.editor.refuse(path, describe(error))

    def _remember(self) -> None:
        if not self._applied and not self._rejected:
            return
        names = [finding.pattern for finding in self._applied]
        with self._project.state.changing() as state:
            # One --yes is one verdict on each pattern, however many places it changes.
            for name in dict.fromkeys(names) if self._command.yes else names:
                state.accept(name)
            for finding in self._rejected:
                state.reject(finding.id, finding.pattern, finding.path, finding.fingerprint)
        update_last_scan(self._project, set(self.editor.written))
        self._command.notify_tray()

    def _report(self, findings: Sequence[Finding]) -> None:
        report = {
            "root": str(self._project.root),
            "applied": list(map(finding_json, self._applied)),
            "rejected": [finding.id for finding in self._rejected],
            "held_back": [finding.id for finding in self._held_back],
            "refused": [{"path": path, "reason": reason} for path, reason in self.editor.refused.items()],
        }
        changes, files = count_of(len(self._applied), "change"), count_of(len(self.editor.written), "file")
        made = f"Made {changes} in {files}; to go back: {command_for(self._project, 'undo')}"
        self._command.answer(report, made if self._applied else "Nothing was changed.")
        sys.stdout.flush()
        for name in dict.fromkeys(finding.pattern for finding in self._held_back):
            tell(f"Rewrites by {name} are left, since you mostly refuse them; --only {name} writes them.")
        left = sum(not (finding.safe or finding.by_model or finding.lacks) for finding in findings)
        if self._command.yes and left:
            tell(f"{count_of(left, 'suggestion')} left for you to judge; run this again without --yes.")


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
    title = f"{heading(project.place(finding.path, finding.line))}  {finding.title}"
    print(title, verdict + paint(" · ".join(["", *facts]), _DIM), *_diff(finding), "", sep="\n", file=stream)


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
    for path, line, _, function in found.places[:_SHOWN_PLACES]:
        print(f"  {project.place(path, line)}  {paint(one_line(function, 60), _DIM)}")
    print("  …\n" if len(found.places) > _SHOWN_PLACES else "")


def _cut(items: list[str], limit: int) -> list[str]:
    return [*items[:limit], "…"] if len(items) > limit else items


def _sample_of(project: Project, found: Discovery) -> str:
    """Return the code at the discovery's first place."""
    path, line, end_line, _ = found.places[0]
    return excerpt(project.root, path, line, end_line)


def finding_json(finding: Finding) -> dict[str, Any]:
    keys = ("id", "path", "line", "function", "pattern", "title", "before", "after", "score", "safe")
    return {key: getattr(finding, key) for key in keys} | {"doubt": finding.doubt or None}


def discovery_json(project: Project, found: Discovery) -> dict[str, Any]:
    facts = {key: value for key, value in found._asdict().items() if key != "fingerprint"}
    return facts | {"places": [each._asdict() for each in found.places], "code": _sample_of(project, found)}


def _visible(line: str) -> str:
    """Escape whatever in a line of code could steer the terminal, or be invisible."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line.expandtabs(4))
