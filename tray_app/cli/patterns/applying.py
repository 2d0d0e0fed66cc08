"""`patterns apply` and `patterns undo`."""

from ....core.errors import InputError
from ....core.features.patterns.editing import CHANGED, undo
from ....core.features.patterns.last_scan import load_last_scan
from ....core.features.patterns.learning import remember_step, remember_undone
from ....core.features.patterns.project import Project
from ....core.features.patterns.scan import scan
from ....core.formats.text import count_of, one_line
from ..command import Command
from ..output import tell
from .review import Review


def run_apply(command: Command, project: Project) -> int:
    last = load_last_scan(project)
    result = scan(project)
    findings = result.findings
    if command.only:
        known = {
            *project.rewriter.patterns,
            *(each.id for each in findings),
            *(row.id for row in last.rows if row.pattern),
        }
        if unknown := [each for each in command.only if each not in known]:
            raise InputError(
                f"{one_line(unknown[0], 40)} is no rewrite's id and no pattern's name; "
                "see `tidelamp patterns scan`"
            )
        findings = [each for each in findings if each.id in command.only or each.pattern in command.only]
    remember_step(project, "a_lint", project.relative(project.target), findings, result.found)
    review = Review(project, command)
    # What is there now is not what the user was shown.
    proposed = {each.path for each in findings} | {
        row.path for row in last.rows if row.pattern and not command.only
    }
    changed = {path for path, digest in result.digests.items() if last.digests.get(path, digest) != digest}
    for path in sorted(changed & proposed):
        review.refuse(path, CHANGED)
    return review.run([each for each in findings if each.path not in changed], result.digests)


def run_undo(command: Command, project: Project) -> int:
    restored, refused, _ = undone = undo(project)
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
