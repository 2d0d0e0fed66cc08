"""Runs every action of `patterns` except `check`. All use of a model starts here."""

from collections.abc import Callable
from functools import cached_property

from ....core.errors import InputError, TidelampError, describe
from ....core.features.patterns import learning, model
from ....core.features.patterns.editing import CHANGED, Editor
from ....core.features.patterns.parsing.sources import Source
from ....core.features.patterns.parsing.syntax import Node, UnparsableError, enclosing_name, line_of, span
from ....core.features.patterns.project import Project, ScanResult, scan
from ....core.features.patterns.repeats.checking import RepeatCheck, check_file
from ....core.features.patterns.rewrites.findings import Finding
from ....core.features.patterns.rewrites.library import user_patterns_file
from ....core.features.patterns.rewrites.notes import draft_note, note_finding, undocumented
from ....core.formats.text import count_of, one_line
from ..command import Command, ask, print_json, tell, warn
from .check import LANGUAGES, progress_bar, show_repeats
from .review import Review, command_for, discovery_json, finding_json, heading, show_discovery, show_finding


def run(command: Command) -> int | None:
    """Call this module's `run_ACTION` function, or `run_on_file` if it has none."""
    command.settings()  # a mistake in them is reported before any work
    action = globals().get(f"run_{command.action}", run_on_file)
    return action(command, Project(command.folders, command.path, warn))


def run_scan(command: Command, project: Project) -> None:
    """Show rewrites and discoveries. A single file is also compared with the files around it."""
    check = _against_the_rest(project) if project.target.is_file() and not command.background else None
    discover = "everywhere" if command.tests else "outside tests"
    result = learning.remembered_scan(project, discover, iter if command.background else progress_bar)
    command.notify_tray()
    if command.background:
        return
    _warn_of_skipped(project, result)
    if command.json:
        print_json(_as_json(project, result) | ({"repeats": check.as_json()["repeats"]} if check else {}))
        return
    for finding in result.findings[: command.top or None]:
        show_finding(project, finding)
    if result.discoveries:
        print(heading("Repeated code that one helper could replace"), end="\n\n")
    for found in result.discoveries[: command.top or None]:
        show_discovery(project, found)
    _sum_up(project, result, command)
    if check and check.repeats:
        print(f"\nAgainst other files, {count_of(len(check.repeats), 'repeat')}:")
        show_repeats(check)


def _warn_of_skipped(project: Project, result: ScanResult) -> ScanResult:
    warn(*(f"skipped {project.place(path)}: {reason}" for path, reason in result.skipped.items()))
    return result


def _against_the_rest(project: Project) -> RepeatCheck | None:
    """Compare the scanned file with the other files, or warn that it cannot be done."""
    try:
        return check_file(project.folders, project.root, project.target, progress_bar)
    except (TidelampError, OSError) as error:  # the rest of the scan needs no git
        warn(f"not compared with other files: {describe(error)}")
        return None


def _as_json(project: Project, result: ScanResult) -> dict[str, object]:
    return {
        "root": str(project.root),
        "files": len(result.digests),
        "lines": result.lines,
        "generated_files": result.generated_files,
        "findings": list(map(finding_json, result.findings)),
        "discoveries": [discovery_json(project, found) for found in result.discoveries],
        "skipped": [{"path": path, "reason": reason} for path, reason in result.skipped.items()],
    }


def _sum_up(project: Project, result: ScanResult, command: Command) -> None:
    safe = sum(finding.safe for finding in result.findings)
    rewrites = f"{count_of(safe, 'safe rewrite')}, {count_of(len(result.findings) - safe, 'suggestion')}"
    shapes, files = count_of(len(result.discoveries), "repeated shape"), count_of(len(result.digests), "file")
    print(f"{rewrites}, {shapes} in {files}. Nothing was changed.", flush=True)
    if not project.source_files:
        tell(LANGUAGES)
    if 0 < command.top < max(len(result.findings), len(result.discoveries)):
        tell(f"The best {command.top} of each kind are shown; --top 0 shows all.")
    if result.findings:
        shortcut = " (--yes writes the safe ones)" if safe else ""
        tell(f"To go through the rewrites: {command_for(project, 'apply')}{shortcut}")


def run_mutate(command: Command, project: Project) -> None:
    patterns = project.rewriter.patterns
    result = _warn_of_skipped(project, scan(project, progress_bar(project.source_files)))
    combined = [each for each in result.findings if patterns[each.pattern].parents]
    learning.remember_step(project, "q_mutate", project.relative(project.target), combined)
    kept, lines = list[dict[str, object]](), list[str]()
    for name in dict.fromkeys(each.pattern for each in combined):
        findings = [each for each in combined if each.pattern == name]
        parents, signature = [parent.name for parent in patterns[name].parents], patterns[name].signature
        rows = list(map(finding_json, findings))
        kept.append({"name": name, "parents": parents, "signature": signature, "findings": rows})
        lines.append(f"{heading(name)}  {signature}")
        lines += (f"  {project.place(each.path, each.line)}  score {each.score:.2f}" for each in findings)
    tried = sum(bool(pattern.parents) for pattern in patterns.values())
    total = f"Kept {len(kept)} of {tried} combinations: those that match here and score above both parents."
    command.answer({"tried": tried, "kept": kept}, *lines, total)


def run_apply(command: Command, project: Project) -> int:
    last = learning.load_last_scan(project)
    result = _warn_of_skipped(project, scan(project, progress_bar(project.source_files)))
    findings = result.findings
    shown = [row for row in last.rows if row.pattern]
    if command.only:
        known = {*project.rewriter.patterns, *(each.id for each in (*findings, *shown))}
        if unknown := [each for each in command.only if each not in known]:
            raise InputError(f"{one_line(unknown[0], 40)} is no rewrite's id or pattern; see `patterns scan`")
        findings = [each for each in findings if each.id in command.only or each.pattern in command.only]
    learning.remember_step(project, "a_lint", project.relative(project.target), findings)
    review = Review(project, command)
    # A file that changed since the last scan may no longer hold what the user was shown.
    proposed = {each.path for each in (*findings, *(() if command.only else shown))}
    changed = {path for path, digest in result.digests.items() if last.digests.get(path, digest) != digest}
    for path in sorted(changed & proposed):
        review.editor.refuse(path, CHANGED)
    return review.run([each for each in findings if each.path not in changed], result.digests)


def run_undo(command: Command, project: Project) -> int:
    editor = Editor(project, tell)
    editor.undo()
    if editor.written:
        learning.update_last_scan(project, set(editor.written))
        command.notify_tray()
    files = count_of(len(editor.written), "file")
    print(f"Restored {files}." if editor.written or editor.refused else "There is nothing to undo.")
    return 1 if editor.refused else 0


def run_state(_command: Command, project: Project) -> None:
    print_json(project.state.load().as_json())


def run_list(command: Command, project: Project) -> None:
    state = project.state.load()
    known = project.rewriter.patterns.values()
    patterns = [each for each in known if not each.parents or state.known(each.name)]
    if command.json:
        rows = [
            {
                "name": each.name,
                "language": each.language.family,
                "signature": each.signature,
                "replaces": each.replaces,
                "confidence": state.confidence(each.name),
                "can_be_safe": not each.caution,
            }
            for each in patterns
        ]
        print_json(rows)
        return
    width = max(len(each.name) for each in patterns)
    for each in patterns:
        kind = "learned" if each.name in state.lessons else "suggestion" if each.caution else "guarded"
        signature = one_line(each.signature, 70)
        print(f"{each.name:{width}}  {state.confidence(each.name):.2f}  {kind:10}  {signature}", flush=True)
    tell(f"Your own patterns go in {user_patterns_file(project.folders)}")


def run_reject(command: Command, project: Project) -> None:
    ids = list(dict.fromkeys(each.strip().lower() for each in command.ids))
    learning.reject_by_id(project, ids)
    command.notify_tray()
    print(f"Rejected {count_of(len(ids), 'finding')}; `tidelamp patterns restore` brings rejected ones back.")


def run_restore(_command: Command, project: Project) -> None:
    with project.state.changing() as state:
        count, state.rejected, state.rejected_at = len(state.rejected), [], {}
    print(f"The next scan may show {count_of(count, 'rejected finding')} again.")


def run_on_file(command: Command, project: Project) -> int:
    if project.target.is_dir():
        raise InputError(f"{command.path} is a folder; name one file in it")
    try:
        return getattr(_FileActions(command, project), command.action)()
    except (UnparsableError, RecursionError) as error:
        raise InputError(f"cannot read {command.path}: {error}; correct that first") from None


class _FileActions:
    """Has a method for each action, which gathers findings and returns the exit code of their review."""

    def __init__(self, command: Command, project: Project) -> None:
        self._command, self._project = command, project
        self._path = project.relative(project.target)
        self._source = Source.read(project.root, self._path)
        self._wrong_answers = 0

    def refactor(self) -> int:
        spans = list(map(span, self._named_functions()))
        findings = self._project.rewriter.findings(self._source)
        inside = [each for each in findings if any(start <= each.start < end for start, end in spans)]
        return self._review("q_refactor", self._command.function, inside)

    def lint(self) -> int:
        findings = self._project.rewriter.findings(self._source)
        comments = model.wordy_comments(self._source)
        wordy = [each for each in comments if not any(map(each.overlaps, findings))]
        if self._command.model:
            findings += filter(None, [self._ask_model(each.line, model.condense, each) for each in wordy])
        elif wordy:
            count, lines = count_of(len(wordy), "wordy comment"), ", ".join(str(each.line) for each in wordy)
            tell(f"{count}, at line {lines}; --model proposes a terse note for each.")
        return self._review("a_lint", self._path, findings)

    def document(self) -> int:
        wanted = set(map(span, self._named_functions()))
        functions = [each for each in undocumented(self._source) if span(each) in wanted]
        if self._command.model:
            notes = [self._ask_model(line_of(each), model.document, each) for each in functions]
        else:
            notes = [note_finding(self._source, each, draft_note(each)) for each in functions]
        return self._review("a_document", self._command.function or self._path, list(filter(None, notes)))

    def abstract(self) -> int:
        nodes = model.block_at(self._source, *self._command.lines)
        finding = self._ask_model(line := line_of(nodes[0]), model.abstract, nodes)
        return self._review("a_abstract", f"{self._path}:{line}", [finding] if finding else [])

    def _named_functions(self) -> list[Node]:
        """Return the functions that the command names, or all if it names none."""
        functions, name = self._source.functions(), self._command.function
        named = [each for each in functions if f".{enclosing_name(each)}".endswith(f".{name}")]
        if name is not None and not named:
            raise InputError(f"{self._command.path} has no function {one_line(name, 60)}; check its spelling")
        return functions if name is None else named

    @cached_property
    def _server(self) -> model.ModelServer:
        """Return the model server, after saying where code will go. Another machine needs a yes."""
        server = model.ModelServer(self._command.settings())
        where = f"code from {self._project.place(self._path)} to {server.model} at {server.address}"
        if server.is_on_this_machine:
            tell(f"Sending {where}, a server on this machine.")
        else:
            tell(f"This sends {where}. It will leave this machine.")
            if not self._command.send and ask("Send it? [y/N]:") not in ("y", "yes"):
                raise TidelampError("nothing was sent; answer y, or add --send")
        return server

    def _ask_model(self, line: int, step: Callable[..., Finding], subject: object) -> Finding | None:
        """Return the step's finding. A wrong answer is reported, and does not stop the others."""
        try:
            return step(self._server, self._source, subject)
        except model.WrongAnswerError as error:
            self._wrong_answers += 1
            tell(f"{self._project.place(self._path, line)}: {error}")
            return None

    def _review(self, step: str, subject: str, found: list[Finding]) -> int:
        findings = list(map(self._judged, self._project.not_rejected(found)))
        learning.remember_step(self._project, step, subject, findings)
        if self._wrong_answers and not findings:
            return 1
        if not findings:
            tell("There is nothing to propose.")
        return Review(self._project, self._command).run(findings, {self._path: self._source.digest})

    def _judged(self, finding: Finding) -> Finding:
        if not self._command.judge:
            return finding
        try:
            finding, verdict = model.judge(self._server, finding)
            tell(f"{self._project.place(self._path, finding.line)}: {verdict}")
        except model.WrongAnswerError as error:
            warn(f"{error}; the score stays as it is")
        return finding
