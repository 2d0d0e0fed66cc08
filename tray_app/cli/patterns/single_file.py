"""Runs the actions on one file: `refactor`, `lint`, `document` and `abstract`. All model use starts here."""

from collections.abc import Callable
from functools import cached_property

from ....core.errors import InputError, TidelampError
from ....core.features.patterns.learning import remember_step
from ....core.features.patterns.model import steps
from ....core.features.patterns.model.client import ModelServer, WrongAnswerError
from ....core.features.patterns.parsing.sources import Source
from ....core.features.patterns.parsing.syntax import (
    Node,
    UnparsableError,
    enclosing_name,
    line_of,
    of_kinds,
    span,
)
from ....core.features.patterns.project import Project
from ....core.features.patterns.rewrites.findings import Finding
from ....core.features.patterns.rewrites.notes import draft_note, note_finding, undocumented
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import ask, tell, warn
from .review import Review


def run_on_file(command: Command, project: Project) -> int:
    if project.target.is_dir():
        raise InputError(f"{command.path} is a folder; name one file in it")
    try:
        return getattr(_FileActions(command, project), command.action)()
    except (UnparsableError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"cannot read {command.path}: {reason}; correct that first") from None


class _FileActions:
    """Has a method for each action, which gathers findings and returns the exit code of their review."""

    def __init__(self, command: Command, project: Project) -> None:
        self._command, self._project = command, project
        self._path, self._source = project.relative(project.target), Source.read(project.target)
        self._wrong_answers = 0

    def refactor(self) -> int:
        spans = list(map(span, self._named_functions()))
        findings = self._project.rewriter.findings(self._source, self._path)
        inside = [each for each in findings if any(start <= each.start < end for start, end in spans)]
        return self._review("q_refactor", self._command.function, inside)

    def lint(self) -> int:
        findings = self._project.rewriter.findings(self._source, self._path)
        wordy = [
            each
            for each in steps.wordy_comments(self._source, self._path)
            if not any(map(each.overlaps, findings))
        ]
        if self._command.model:
            findings += filter(None, [self._ask_model(each.line, steps.condense, each) for each in wordy])
        elif wordy:
            count, lines = count_of(len(wordy), "wordy comment"), ", ".join(str(each.line) for each in wordy)
            tell(f"{count}, at line {lines}; --model proposes a terse note for each.")
        return self._review("a_lint", self._path, findings)

    def document(self) -> int:
        source, wanted = self._source, set(map(span, self._named_functions()))
        functions = [each for each in undocumented(source) if span(each) in wanted]
        if self._command.model:
            notes = [self._ask_model(line_of(each), steps.document, self._path, each) for each in functions]
        else:
            notes = [
                note_finding(source, self._path, each, draft_note(each, source.language))
                for each in functions
            ]
        return self._review("a_document", self._command.function or self._path, list(filter(None, notes)))

    def abstract(self) -> int:
        nodes = steps.block_at(self._source, *self._command.lines)
        finding = self._ask_model(line := line_of(nodes[0]), steps.abstract, self._path, nodes)
        return self._review("a_abstract", f"{self._path}:{line}", [finding] if finding else [])

    def _named_functions(self) -> list[Node]:
        """Return the functions that the command names, or all if it names none."""
        language, name = self._source.language, self._command.function
        functions = of_kinds(self._source.root, language.functions)
        named = [each for each in functions if f".{enclosing_name(each, language)}".endswith(f".{name}")]
        if name is not None and not named:
            raise InputError(f"{self._command.path} has no function {one_line(name, 60)}; check its spelling")
        return functions if name is None else named

    @cached_property
    def _server(self) -> ModelServer:
        """Return the model server, after saying where code will go. Another machine needs a yes."""
        server = ModelServer(self._command.settings(), tell)
        where = f"code from {self._project.place(self._path)} to {server.model} at {server.address}"
        if server.is_on_this_machine:
            tell(f"Sending {where}, a server on this machine.")
        else:
            tell(f"This sends {where}. It will leave this machine.")
            if not self._command.send and ask("Send it? [y/N]:") not in ("y", "yes"):
                raise TidelampError("nothing was sent; answer y, or add --send")
        return server

    def _ask_model(self, line: int, step: Callable[..., Finding], *subject: object) -> Finding | None:
        """Return the step's finding. A wrong answer is reported, and does not stop the others."""
        try:
            return step(self._server, self._source, *subject)
        except WrongAnswerError as error:
            self._wrong_answers += 1
            tell(f"{self._project.place(self._path, line)}: {error}")
            return None

    def _review(self, step: str, subject: str, found: list[Finding]) -> int:
        findings = list(map(self._judged, self._project.not_rejected(self._project.state.load(), found)))
        remember_step(self._project, step, subject, findings, found)
        if self._wrong_answers and not findings:
            return 1
        if not findings:
            tell("There is nothing to propose.")
        return Review(self._project, self._command).run(findings, {self._path: self._source.digest})

    def _judged(self, finding: Finding) -> Finding:
        if not self._command.judge:
            return finding
        try:
            finding, verdict = steps.judge(self._server, finding)
            tell(f"{self._project.place(self._path, finding.line)}: {verdict}")
        except WrongAnswerError as error:
            warn(f"{error}; the score stays as it is")
        return finding
