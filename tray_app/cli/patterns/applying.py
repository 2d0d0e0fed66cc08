"""`patterns apply` and `patterns undo`."""

import argparse

from ....core.errors import InputError
from ....core.features.patterns.editing import CHANGED, undo
from ....core.features.patterns.last_scan import load_last_scan
from ....core.features.patterns.learning import remember_step, remember_undone
from ....core.features.patterns.scan import scan
from ....core.text import count_of, one_line
from ...service.client import ring
from ..output import tell
from .opening import open_project
from .review import Review


def run_apply(options: argparse.Namespace) -> int:
    project = open_project(options)
    last = load_last_scan(project)
    result = scan(project)
    findings = result.findings
    if options.only:
        known = {
            *project.rewriter.patterns,
            *(each.id for each in findings),
            *(row.id for row in last.rows if row.pattern),
        }
        if unknown := [each for each in options.only if each not in known]:
            raise InputError(
                f"{one_line(unknown[0], 40)} is no rewrite's id and no pattern's name; "
                "see `tidelamp patterns scan`"
            )
        findings = [each for each in findings if each.id in options.only or each.pattern in options.only]
    remember_step(project, "a_lint", project.relative(project.target), findings)
    review = Review(project, yes=options.yes, as_json=options.json, only=options.only or ())
    # What is there now is not what the user was shown.
    proposed = {each.path for each in findings} | {
        row.path for row in last.rows if row.pattern and not options.only
    }
    changed = {path for path, digest in result.digests.items() if last.digests.get(path, digest) != digest}
    for path in sorted(changed & proposed):
        review.refuse(path, CHANGED)
    return review.run([each for each in findings if each.path not in changed], result.digests)


def run_undo(options: argparse.Namespace) -> int:
    project = open_project(options)
    restored, refused, _ = undone = undo(project)
    if restored:
        remember_undone(project, undone)
        ring(project.folders)
    for path, reason in refused.items():
        tell(f"left {project.place(path)} as it is: {reason}")
    if restored or refused:
        print(f"Restored {count_of(len(restored), 'file')}.")
    else:
        print(one_line(f"There is nothing to undo in {project.root}."))
    return 1 if refused else 0
