"""`patterns scan` and `patterns mutate`."""

from collections import defaultdict

from ....core.errors import TidelampError, describe
from ....core.features.patterns.findings import Finding
from ....core.features.patterns.learning import remember_scan, remember_step
from ....core.features.patterns.project import Project
from ....core.features.patterns.repeats.checking import RepeatCheck, check_file
from ....core.features.patterns.scan import MAX_DISCOVERIES, ScanResult, scan
from ....core.formats.text import count_of
from ..command import Command
from ..output import print_json, tell, warn
from .check import progress_bar, show_repeats
from .showing import command_for, discovery_json, finding_json, heading, show_discovery, show_finding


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
        "generated_files": result.generated,
        "findings": list(map(finding_json, result.findings)),
        "discoveries": [discovery_json(project, found) for found in result.discoveries],
        "skipped": [{"path": path, "reason": reason} for path, reason in result.skipped.items()],
    }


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
    generated = f" ({count_of(result.generated, 'generated file')} left out)" if result.generated else ""
    print(
        f"{', '.join(counts)} in {count_of(len(result.digests), 'file')}{generated}. Nothing was changed.",
        flush=True,
    )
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
