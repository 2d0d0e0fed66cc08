"""a_lint and q_refactor: every known pattern, tried on one file."""

from bisect import bisect
from collections.abc import Sequence
from functools import cache, partial

from .findings import Finding, identify
from .guards.checks import Checker
from .library import Pattern
from .matching import Match, Matcher
from .mutation import mutations
from .rendering import Renderer
from .score import s_score
from .sources import Source
from .templates import on_one_line

COMMENT_DOUBT = "a comment would lose its place"


class Rewriter:
    def __init__(self, library: Sequence[Pattern]) -> None:
        self.library = library
        tried = [pattern for pattern in library if not pattern.step] + list(mutations(tuple(library)))
        self.patterns = {pattern.name: pattern for pattern in tried}
        self._matcher = cache(partial(Matcher, tried))

    def findings(self, source: Source, path: str) -> list[Finding]:
        """In order of position. Where rewrites overlap: a safe one, else the widest, else the shortest."""
        checker = Checker(source)
        proposals = (
            self._propose(found, source, path, checker)
            for found in self._matcher(source.language).matches(source)
        )
        chosen: list[Finding] = []
        for finding in sorted(filter(None, proposals), key=_preference):
            at = bisect(chosen, finding.start, key=lambda other: other.start)
            free_before = at == 0 or chosen[at - 1].edit.end <= finding.start
            if free_before and (at == len(chosen) or finding.edit.end <= chosen[at].start):
                chosen.insert(at, finding)
        return chosen

    def _propose(self, found: Match, source: Source, path: str, checker: Checker) -> Finding | None:
        pattern = found.pattern
        finding = Finding.at(source, path, found.nodes)
        renderer = Renderer(found, source, finding)
        after = renderer.after()
        if after is None or checker.first_doubt(pattern.requires, found):
            return None
        score = s_score(finding.before, after, source.language, renderer.indent, source.width)
        if score == 0 or (pattern.parents and not _beats_parents(pattern, renderer)):
            return None
        doubt = pattern.caution or checker.first_doubt(pattern.guards, found)
        return finding._replace(
            id=identify(path, finding.function, found.anchor.text()),
            pattern=pattern.name,
            title=pattern.title,
            after=after,
            score=score,
            doubt=doubt or (COMMENT_DOUBT if renderer.has_comments else ""),
        )


def _preference(finding: Finding) -> tuple[bool, int, int]:
    return not finding.safe, -len(finding.before), len(finding.after)


def _beats_parents(pattern: Pattern, renderer: Renderer) -> bool:
    """All three are scored on this code and in one layout, so that wrapping favours none."""

    def score(of: Pattern) -> float:
        before, after = (renderer.fill(side, renderer.fills) for side in (of.before, on_one_line(of.after)))
        return s_score(before, after, of.language, renderer.indent, width=len(before))

    return score(pattern) > max(map(score, pattern.parents))
