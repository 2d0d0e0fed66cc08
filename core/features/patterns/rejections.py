"""Keeping rejected findings away, also once their file has another name."""

from collections.abc import Sequence

from .findings import Finding
from .project import Project
from .state import Learned


def not_rejected(project: Project, state: Learned, findings: Sequence[Finding]) -> list[Finding]:
    """Notes each move in `state`. A copy is no move: the same code in a second file is judged by itself."""
    rejected, current = set(state.rejected), {finding.id for finding in findings}
    moved: dict[str, list[str]] = {}
    for old, (path, fingerprint) in state.rejected_at.items():
        if path and old in rejected and old not in current and not project.has_file(path):
            moved.setdefault(fingerprint, []).append(old)
    for finding in findings:
        if finding.id not in rejected and moved.get(finding.fingerprint):
            old = moved[finding.fingerprint].pop()
            state.rejected[state.rejected.index(old)] = finding.id
            del state.rejected_at[old]
            rejected.add(finding.id)
        if finding.id in rejected:
            state.rejected_at[finding.id] = [finding.path, finding.fingerprint]
    return [finding for finding in findings if finding.id not in rejected]
