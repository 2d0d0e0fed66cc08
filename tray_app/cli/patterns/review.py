"""Goes through findings with the user, and writes those that get a yes."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from ....core.errors import InputError
from ....core.features.patterns.editing import Editor, EditRefusedError
from ....core.features.patterns.learning import distrusted, learn_abstraction, remember_verdicts
from ....core.features.patterns.project import Project
from ....core.features.patterns.rewrites.findings import Finding
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import ask, print_json, tell
from .showing import command_for, finding_json, show_finding

_ANSWERS = {"y": "y", "yes": "y", "n": "n", "no": "n", "s": "s", "skip": "s", "": "s", "q": "q", "quit": "q"}


class Review:
    """Holds one command's questions, edits and verdicts."""

    def __init__(self, project: Project, command: Command) -> None:
        self._project, self._command = project, command
        self._distrusted = distrusted(project) - set(command.only)
        self._editor = Editor(project)
        self._applied: list[Finding] = []
        self._rejected: list[Finding] = []
        self._refused: dict[str, str] = {}
        self._held_back: list[Finding] = []
        self._answers = 0
        self._stopped = False

    def refuse(self, path: str, reason: str) -> None:
        self._refused[path] = reason
        tell(f"left {self._project.place(path)} as it is: {reason}")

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
        return 1 if self._refused else 0

    def _accepts(self, finding: Finding) -> bool:
        """Tell whether to write the finding, asking the user unless `--yes` decides it."""
        is_distrusted = finding.pattern in self._distrusted and finding.id not in self._command.only
        if self._command.yes and finding.safe and is_distrusted:
            self._held_back.append(finding)
            return False
        if finding.lacks and not self._stopped:
            tell(f"{self._project.place(finding.path, finding.line)}: {one_line(finding.doubt)}")
            return False
        if self._stopped or (self._command.yes and not finding.by_model):
            return self._command.yes and finding.safe
        show_finding(self._project, finding, sys.stderr if self._command.json else None)
        while (said := ask("Apply? [y]es, [n]o and never again, [S]kip, [q]uit:")) not in (*_ANSWERS, None):
            tell("Answer y, n, s or q.")
        if said is None and not self._answers and not self._command.yes:
            other_way = "" if finding.by_model else ", or add --yes for the safe ones"
            raise InputError(f"no answer came, so nothing was changed; answer in a terminal{other_way}")
        self._answers += 1
        answer = "q" if said is None else _ANSWERS[said]
        self._stopped = answer == "q"
        if answer == "n":
            self._rejected.append(finding)
        return answer == "y"

    def _write(self, path: str, digest: str, accepted: list[Finding]) -> None:
        accepted = [learn_abstraction(self._project, each) for each in accepted]
        try:
            self._editor.write(path, digest, accepted)
            self._applied += accepted
        except EditRefusedError as error:
            self.refuse(path, str(error))

    def _remember(self) -> None:
        if not self._applied and not self._rejected:
            return
        names = [finding.pattern for finding in self._applied]
        # One --yes is one verdict on each pattern, however many places it changes.
        accepted = list(dict.fromkeys(names)) if self._command.yes else names
        remember_verdicts(self._project, set(self._editor.written), accepted, self._rejected)
        self._command.notify_tray()

    def _report(self, findings: Sequence[Finding]) -> None:
        if self._command.json:
            print_json(
                {
                    "root": str(self._project.root),
                    "applied": list(map(finding_json, self._applied)),
                    "rejected": [finding.id for finding in self._rejected],
                    "held_back": [finding.id for finding in self._held_back],
                    "refused": [{"path": path, "reason": reason} for path, reason in self._refused.items()],
                }
            )
        elif self._applied:
            files = count_of(len(self._editor.written), "file")
            changes, way_back = count_of(len(self._applied), "change"), command_for(self._project, "undo")
            print(f"Made {changes} in {files}; to go back: {way_back}")
        else:
            print("Nothing was changed.")
        sys.stdout.flush()
        for name, count in Counter(finding.pattern for finding in self._held_back).items():
            tell(
                f"{count_of(count, 'safe rewrite')} by {name} left, since you mostly refuse or undo those; "
                f"to write them: {command_for(self._project, 'apply')} --yes --only {name}"
            )
        left = sum(not (finding.safe or finding.by_model or finding.lacks) for finding in findings)
        if self._command.yes and left:
            tell(f"{count_of(left, 'suggestion')} left for you to judge; run this again without --yes.")
