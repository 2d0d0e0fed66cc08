"""Runs the actions of `patterns` that work on a folder or a file, and hands the others on."""

from collections import defaultdict

from ....core.errors import InputError, TidelampError, describe
from ....core.features.patterns.editing import CHANGED, undo
from ....core.features.patterns.learning import (
    forget_rejections,
    load_last_scan,
    reject_by_id,
    remember_scan,
    remember_step,
    remember_undone,
)
from ....core.features.patterns.project import Project
from ....core.features.patterns.repeats.checking import RepeatCheck, check_file
from ....core.features.patterns.rewrites.findings import Finding
from ....core.features.patterns.rewrites.library import user_patterns_file
from ....core.features.patterns.scan import MAX_DISCOVERIES, ScanResult, scan
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import print_json, tell, warn
from .check import progress_bar, show_repeats
from .review import Review
from .showing import command_for, discovery_json, finding_json, heading, show_discovery, show_finding
from .single_file import run_on_file


def run_action(command: Command) -> int | None:
    """Call this module's `run_ACTION` function, or `run_on_file` if it has none."""
    command.settings()  # a mistake in them is reported before any work
    action = globals().get(f"run_{command.action}", run_on_file)
    return action(command, Project(command.folders, command.path, warn))


def run_scan(command: Command, project: Project) -> None:
    check = _against_the_rest(project) if project.target.is_file() and not command.background else None
    result = scan(project, "everywhere" if command.tests else "outside tests", background=command.background)
    remember_scan(project, result)
    command.notify_tray()
    if command.background:
        return
    if command.json:
        print_json(_as_json(project, result) | ({"repeats": check.as_json()["repeats"]} if check else {}))
        return
    _show(project, result, command.top or None)
    _sum_up(project, result, command)
    if check and check.repeats:
        print(f"\nAgainst other files, {count_of(len(check.repeats), 'repeat')}:")
        show_repeats(check)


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
        "lines": sum(file.lines for file in result.files),
        "generated_files": _generated(result),
        "findings": list(map(finding_json, result.findings)),
        "discoveries": [discovery_json(project, found) for found in result.discoveries],
        "skipped": [{"path": file.name, "reason": file.problem} for file in result.files if file.problem],
    }


def _generated(result: ScanResult) -> int:
    return sum(not (file.digest or file.problem) for file in result.files)


def _show(project: Project, result: ScanResult, top: int | None) -> None:
    if result.findings:
        print(heading("Rewrites"), end="\n\n")
    for finding in result.findings[:top]:
        show_finding(project, finding)
    if result.discoveries:
        print(heading("Repeated code that one helper could replace"), end="\n\n")
    for found in result.discoveries[:top]:
        show_discovery(project, found)


def _sum_up(project: Project, result: ScanResult, command: Command) -> None:
    safe = sum(finding.safe for finding in result.findings)
    counts = (
        count_of(safe, "safe rewrite"),
        count_of(len(result.findings) - safe, "suggestion"),
        ("at least " if len(result.discoveries) == MAX_DISCOVERIES else "")
        + count_of(len(result.discoveries), "repeated shape"),
    )
    left_out = (
        f" ({count_of(generated, 'generated file')} left out)" if (generated := _generated(result)) else ""
    )
    files = count_of(len(result.digests), "file")
    print(f"{', '.join(counts)} in {files}{left_out}. Nothing was changed.", flush=True)
    if 0 < command.top < max(len(result.findings), len(result.discoveries)):
        tell(f"The best {command.top} of each kind are shown; --top 0 shows all.")
    if result.findings:
        shortcut = " (--yes writes the safe ones)" if safe else ""
        tell(f"To go through the rewrites: {command_for(project, 'apply')}{shortcut}")


def run_mutate(command: Command, project: Project) -> None:
    patterns = project.rewriter.patterns
    result = scan(project)
    combined = [each for each in result.findings if patterns[each.pattern].parents]
    remember_step(project, "q_mutate", project.relative(project.target), combined, result.found)
    kept: dict[str, list[Finding]] = defaultdict(list)
    for finding in combined:
        kept[finding.pattern].append(finding)
    tried = sum(bool(pattern.parents) for pattern in patterns.values())
    if command.json:
        rows = [
            {
                "name": name,
                "parents": [parent.name for parent in patterns[name].parents],
                "signature": patterns[name].signature,
                "findings": list(map(finding_json, findings)),
            }
            for name, findings in kept.items()
        ]
        print_json({"tried": tried, "kept": rows})
        return
    for name, findings in kept.items():
        print(f"{heading(name)}  {patterns[name].signature}")
        for finding in findings:
            print(f"  {project.place(finding.path, finding.line)}  score {finding.score:.2f}")
    print(f"Kept {len(kept)} of {tried} combinations: those that match here and score above both parents.")


def run_apply(command: Command, project: Project) -> int:
    last = load_last_scan(project)
    result = scan(project)
    findings = result.findings
    shown = [row for row in last.rows if row.pattern]
    if command.only:
        known = {*project.rewriter.patterns, *(each.id for each in (*findings, *shown))}
        if unknown := [each for each in command.only if each not in known]:
            raise InputError(
                f"{one_line(unknown[0], 40)} is no rewrite's id and no pattern's name; "
                "see `tidelamp patterns scan`"
            )
        findings = [each for each in findings if each.id in command.only or each.pattern in command.only]
    remember_step(project, "a_lint", project.relative(project.target), findings, result.found)
    review = Review(project, command)
    # A file that changed since the last scan may no longer hold what the user was shown.
    proposed = {each.path for each in (*findings, *(() if command.only else shown))}
    changed = {path for path, digest in result.digests.items() if last.digests.get(path, digest) != digest}
    for path in sorted(changed & proposed):
        review.refuse(path, CHANGED)
    return review.run([each for each in findings if each.path not in changed], result.digests)


def run_undo(command: Command, project: Project) -> int:
    undone = undo(project)
    restored, refused = undone.restored, undone.refused
    if restored:
        remember_undone(project, undone)
        command.notify_tray()
    for path, reason in refused.items():
        tell(f"left {project.place(path)} as it is: {reason}")
    if restored or refused:
        print(f"Restored {count_of(len(restored), 'file')}.")
    else:
        print(one_line(f"There is nothing to undo in {project.target}."))
    return 1 if refused else 0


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
    reject_by_id(project, ids)
    command.notify_tray()
    print(f"Rejected {count_of(len(ids), 'finding')}; `tidelamp patterns restore` brings rejected ones back.")


def run_restore(_command: Command, project: Project) -> None:
    count = forget_rejections(project)
    print(f"The next scan may show {count_of(count, 'rejected finding')} again.")
