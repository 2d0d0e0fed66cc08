"""The actions on one file: `refactor`, `lint`, `document` and `abstract`. All model use starts here."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import cached_property

from ....core.errors import InputError, TidelampError
from ....core.features.patterns.findings import Finding
from ....core.features.patterns.functions import enclosing_name
from ....core.features.patterns.languages import Node, UnparsableError, line_of, of_kinds, span
from ....core.features.patterns.learning import remember_step
from ....core.features.patterns.model import steps
from ....core.features.patterns.model.client import ModelServer, WrongAnswerError
from ....core.features.patterns.model.passages import block_at, wordy_comments
from ....core.features.patterns.notes import draft_note, note_finding, undocumented
from ....core.features.patterns.project import Project
from ....core.features.patterns.rejections import not_rejected
from ....core.features.patterns.sources import Source
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import ask, tell, warn
from .review import Review


class _Visit:
    """One file, and the way from its findings to the user."""

    def __init__(self, command: Command, project: Project) -> None:
        self._command = command
        self.project = project
        if self.project.target.is_dir():
            raise InputError(f"{command.path} is a folder; name one file in it")
        self.path = self.project.relative(self.project.target)
        self.source = Source.read(self.project.target)
        self._wrong_answers = 0

    def functions_named(self, name: str | None) -> list[Node]:
        functions = of_kinds(self.source.root, self.source.language.functions)
        if name is None:
            return functions
        if named := [
            each
            for each in functions
            if f".{enclosing_name(each, self.source.language)}".endswith(f".{name}")
        ]:
            return named
        raise InputError(f"{self._command.path} has no function {one_line(name, 60)}; check its spelling")

    @cached_property
    def server(self) -> ModelServer:
        """Says where the code is going, and asks first if that is another machine."""
        server = ModelServer(self._command.settings(), tell)
        where = f"code from {self.project.place(self.path)} to {server.model} at {server.address}"
        if server.is_on_this_machine:
            tell(f"Sending {where}, a server on this machine.")
        else:
            tell(f"This sends {where}. It will leave this machine.")
            if not self._command.send and ask("Send it? [y/N]:") not in ("y", "yes"):
                raise TidelampError("nothing was sent; answer y, or add --send")
        return server

    def ask_model(self, line: int, step: Callable[..., Finding], *subject: object) -> list[Finding]:
        """One wrong answer does not stop the others."""
        try:
            return [step(self.server, self.source, *subject)]
        except WrongAnswerError as error:
            self._wrong_answers += 1
            tell(f"{self.project.place(self.path, line)}: {error}")
            return []

    def review(self, step: str, subject: str, found: list[Finding]) -> int:
        findings = list(map(self._judged, not_rejected(self.project, self.project.state.load(), found)))
        remember_step(self.project, step, subject, findings, found)
        if self._wrong_answers and not findings:
            return 1
        if not findings:
            tell("There is nothing to propose.")
        return Review(self.project, self._command).run(findings, {self.path: self.source.digest})

    def _judged(self, finding: Finding) -> Finding:
        if not self._command.judge:
            return finding
        try:
            finding, verdict = steps.judge(self.server, finding)
            tell(f"{self.project.place(self.path, finding.line)}: {verdict}")
        except WrongAnswerError as error:
            warn(f"{error}; the score stays as it is")
        return finding


@contextmanager
def _visiting(command: Command, project: Project) -> Generator[_Visit]:
    try:
        yield _Visit(command, project)
    except (UnparsableError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"cannot read {command.path}: {reason}; correct that first") from None


def run_refactor(command: Command, project: Project) -> int:
    with _visiting(command, project) as visit:
        spans = list(map(span, visit.functions_named(command.function)))
        findings = project.rewriter.findings(visit.source, visit.path)
        inside = [each for each in findings if any(start <= each.start < end for start, end in spans)]
        return visit.review("q_refactor", command.function, inside)


def run_lint(command: Command, project: Project) -> int:
    with _visiting(command, project) as visit:
        findings = project.rewriter.findings(visit.source, visit.path)
        wordy = [
            comment
            for comment in wordy_comments(visit.source, visit.path)
            if not any(each.start <= comment.start < each.edit.end for each in findings)
        ]
        if command.model:
            findings += [
                each for comment in wordy for each in visit.ask_model(comment.line, steps.condense, comment)
            ]
        elif wordy:
            lines = ", ".join(str(comment.line) for comment in wordy)
            tell(
                f"{count_of(len(wordy), 'wordy comment')}, at line {lines}; "
                "--model proposes a terse note for each."
            )
        return visit.review("a_lint", visit.path, findings)


def run_document(command: Command, project: Project) -> int:
    with _visiting(command, project) as visit:
        source, wanted = visit.source, set(map(span, visit.functions_named(command.function)))
        findings: list[Finding] = []
        for each in (function for function in undocumented(source) if span(function) in wanted):
            if command.model:
                findings += visit.ask_model(line_of(each), steps.document, visit.path, each)
            else:
                findings.append(note_finding(source, visit.path, each, draft_note(each, source.language)))
        return visit.review("a_document", command.function or visit.path, findings)


def run_abstract(command: Command, project: Project) -> int:
    with _visiting(command, project) as visit:
        nodes = block_at(visit.source, *command.lines)
        findings = visit.ask_model(line_of(nodes[0]), steps.abstract, visit.path, nodes)
        return visit.review("a_abstract", f"{visit.path}:{line_of(nodes[0])}", findings)
