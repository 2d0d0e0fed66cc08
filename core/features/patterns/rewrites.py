"""a_lint and q_refactor: every known pattern, tried on one file."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache, partial

from .findings import Finding
from .guards.checks import Checker
from .helper_calls import as_helper_call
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
        ranked = sorted(filter(None, proposals), key=_preference)
        # A known shape is recognised even if a part of it can be rewritten.
        calls = _apart(each for each in ranked if self.patterns[each.pattern].helper)
        others = _apart(each for each in ranked if not self.patterns[each.pattern].helper)
        return sorted(calls + others, key=lambda finding: finding.start)

    def _propose(self, found: Match, source: Source, path: str, checker: Checker) -> Finding | None:
        pattern = found.pattern
        finding = Finding.at(source, path, found.nodes)
        renderer = Renderer(found, source, finding)
        after = renderer.after()
        if after is None or checker.first_doubt(pattern.requires, found):
            return None
        score = s_score(
            finding.before,
            after,
            source.language,
            renderer.indent,
            source.width,
            names_move=bool(pattern.helper),
        )
        if score == 0 or (pattern.parents and not _beats_parents(pattern, renderer)):
            return None
        doubt = "; ".join(filter(None, [checker.first_doubt(pattern.guards, found), pattern.caution]))
        doubt = doubt or (COMMENT_DOUBT if renderer.has_comments else checker.objection(found, after))
        facts = [found.anchor.text(), pattern.helper] if pattern.helper else [found.anchor.text()]
        finding = finding.identified(*facts)._replace(
            pattern=pattern.name,
            title=pattern.title,
            after=after,
            score=score,
            doubt=doubt,
        )
        return as_helper_call(finding, found, source) if pattern.helper else finding


def _apart(ranked: Iterable[Finding]) -> list[Finding]:
    chosen: list[Finding] = []
    for finding in ranked:
        at = bisect(chosen, finding.start, key=lambda other: other.start)
        if not any(map(finding.overlaps, chosen[max(0, at - 1) : at + 1])):
            chosen.insert(at, finding)
    return chosen


def _preference(finding: Finding) -> tuple[bool, int, int]:
    return not finding.safe, -len(finding.before), len(finding.after)


def _beats_parents(pattern: Pattern, renderer: Renderer) -> bool:
    """All three are scored on this code and in one layout, so that wrapping favours none."""

    def score(of: Pattern) -> float:
        before, after = (renderer.fill(side, renderer.fills) for side in (of.before, on_one_line(of.after)))
        return s_score(
            before, after, of.language, renderer.indent, width=len(before), names_move=bool(pattern.helper)
        )

    return score(pattern) > max(map(score, pattern.parents))
