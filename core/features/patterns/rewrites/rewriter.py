"""Tries every known pattern on one file, and turns each match into a finding with its replacement."""

import re
from bisect import bisect
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any
from unicodedata import east_asian_width

from ..guards import python, script
from ..guards.site import site_of
from ..parsing.sources import Source, is_test
from ..parsing.syntax import FUNCTIONS, LITERALS, Node, comments, enclosing_name, indent_of, span, statements
from ..parsing.variables import EXITS, Uses, interface_of
from .findings import Finding, s_score
from .library import all_spellings, mutations
from .matching import HOLE, Match, Matcher, Pattern, on_one_line

_TEMPLATE_INDENT = "    "
_NEVER_BRACKETED = re.compile(r"identifier$|_pattern$|_parameter$")
_OPERATORS = re.compile(r"operator|attribute|^call|subscript|await|(?<!parenthesized)_expression")
# ast-grep reads JavaScript more leniently than engines do, so these keep their brackets without asking it.
_LOOSE_IN_JAVASCRIPT = re.compile(r"assignment|arrow|yield|sequence|ternary|as_expression|satisfies|^object$")
# Where Prettier wants brackets in any part of a conditional, and besides in its test or after `!`.
_BRACKETED_PART = re.compile(r"assignment|sequence|as_expression|satisfies")
_BRACKETED_TEST = re.compile(r"arrow|yield|await|ternary")


class Rewriter:
    """Holds a library's patterns with their combinations, and proposes rewrites by them."""

    def __init__(self, library: Sequence[Pattern]) -> None:
        tried = [pattern for pattern in library if not pattern.step] + mutations(library)
        self.patterns = {pattern.name: pattern for pattern in tried}
        self._matcher = cache(self._make_matcher)

    def findings(self, source: Source) -> list[Finding]:
        """Return the file's findings in order. Of overlapping ones, a safe one wins, then the widest."""
        matches = self._matcher(source.language.family).matches(source)
        proposals = filter(None, (_propose(found, source) for found in matches))
        ranked = sorted(proposals, key=lambda each: (not each.safe, -len(each.before), len(each.after)))
        # A helper's call is offered even if a part of the same code can be rewritten.
        calls = _without_overlaps(each for each in ranked if self.patterns[each.pattern].helper)
        others = _without_overlaps(each for each in ranked if not self.patterns[each.pattern].helper)
        return sorted(calls + others, key=lambda finding: finding.start)

    def _make_matcher(self, family: str) -> Matcher:
        return Matcher(all_spellings(self.patterns.values(), family))


def _propose(found: Match, source: Source) -> Finding | None:
    """Return the finding for a match, or None if its rewrite is wrong or no improvement."""
    site = site_of(source, found.nodes) if source.language.is_python else None

    def run(check: str, without_site: object) -> Any:
        """Run a check such as `builtin any`, which names a function of `script` or `python`.

        One of `python` gives `without_site` if Python's own tree does not have the matched statements.
        """
        name, *words = check.split()
        arguments = [found.filling(word) if word.startswith("$") else word for word in words]
        if function := getattr(script, name, None):
            return function(*arguments) if source.is_typed or function not in script.TYPE_GUARDS else None
        texts = (each if isinstance(each, str) else each.text() for each in arguments)
        return getattr(python, name)(site, *texts) if site else without_site

    if not all(run(check, without_site=False) for check in found.pattern.requires):
        return None
    pattern, place = found.pattern, Finding.at(source, found.nodes)
    renderer = _Renderer(found, source, place)
    if (after := renderer.after()) is None:
        return None
    if "only_indexes" in " ".join(pattern.requires):
        after = script.with_item(after, found.filling("$XS"), found.filling("$I"))
    may_lose = "names" if pattern.helper else ""
    score = partial(s_score, language=source.language, indent=renderer.indent, may_lose=may_lose)

    def on_this_code(each: Pattern) -> float:
        """Score a combination or its parent on one line, so that wrapping favours none of them."""
        old, new = (renderer.fill(side, renderer.fills) for side in (each.before, on_one_line(each.after)))
        return score(old, new, width=len(old))

    gain = score(place.before, after, width=source.width)
    is_gain = gain or (pattern.saves_lines and after.count("\n") < place.before.count("\n"))
    if not is_gain or (pattern.parents and on_this_code(pattern) <= max(map(on_this_code, pattern.parents))):
        return None
    doubts = (run(check, "Python and ast-grep read this code differently") for check in pattern.guards)
    first_doubt = next((each for each in doubts if each), "")
    doubt = "; ".join(filter(None, (first_doubt, pattern.caution))) or renderer.comment_doubt
    if site and not doubt:
        doubt = python.lint_objection(site, after)
    place = place.identified(*filter(None, (found.anchor.text(), pattern.helper)))
    finding = place._replace(pattern=pattern.name, title=pattern.title, after=after, score=gain, doubt=doubt)
    return _as_helper_call(finding, found, source) if pattern.helper else finding


def _without_overlaps(ranked: Iterable[Finding]) -> list[Finding]:
    """Keep each finding that overlaps none kept before it."""
    chosen: list[Finding] = []
    for finding in ranked:
        at = bisect(chosen, finding.start, key=lambda other: other.start)
        if not any(map(finding.overlaps, chosen[max(0, at - 1) : at + 1])):
            chosen.insert(at, finding)
    return chosen


def _as_helper_call(finding: Finding, found: Match, source: Source) -> Finding | None:
    """Adapt a finding that calls a discovered helper, or return None if the call is not worth offering.

    Until the file has the helper, the places where it was discovered are shown only as a discovery. Other
    places get a finding that says what is missing.
    """
    helper = found.pattern.helper
    # The name is taken from the block, because the first statement may itself define a function.
    finding = finding._replace(function=enclosing_name(found.anchor.ancestors()[0]))
    if finding.function in ("", helper) or not _call_fits(finding, found, source):
        return None
    if _provides(source, helper):
        return finding
    # As in a discovery, only names and literals may differ, so that a second scan finds what the first did.
    is_alike = all(found.filling(hole).kind() in {"identifier", *LITERALS} for hole in found.bindings)
    if not is_alike or is_test(finding.path) or f"{finding.path}:{finding.function}" in found.pattern.places:
        return None
    first = found.pattern.places[0].replace(":", ", ")
    return finding._replace(doubt=f"it repeats {first}; define or import {helper}() first", lacks=helper)


def _call_fits(finding: Finding, found: Match, source: Source) -> bool:
    """Tell whether the call returns all that the function reads later, and needs nothing set inside it."""
    language = source.language
    interface = interface_of(found.nodes, language)
    call = Uses(language, [language.parse_leniently(finding.after)])
    if any(name in interface.uses.bound and name not in interface.inputs for name in call.needed):
        return False
    if not found.pattern.after.startswith("return "):
        return call.bound.keys() >= set(interface.outputs)
    block, owner, *_ = found.nodes[-1].ancestors()
    ends_function = owner.kind() in FUNCTIONS and statements(block)[-1] == found.nodes[-1]
    return ends_function or found.nodes[-1].kind() in EXITS


def _provides(source: Source, name: str) -> bool:
    """Tell whether the file defines or imports a function of that name at its top level."""
    if name not in source.text:
        return False
    top = statements(source.root)
    imports = (node.text() for node in top if "import" in node.kind() or "require(" in node.text()[:500])
    is_imported = any(re.search(rf"\b{re.escape(name)}\b", text) for text in imports)
    return is_imported or name in map(enclosing_name, source.functions())


class _Renderer:
    """Builds the text that replaces one match, in the file's own indentation and width.

    Every choice of brackets and layout is checked by parsing it.
    """

    def __init__(self, found: Match, source: Source, place: Finding) -> None:
        self._found, self._source, self._place = found, source, place
        self._pattern = found.pattern
        self.indent = indent_of(place.lead)
        later_lines = filter(str.strip, place.before.split("\n")[1:])
        deeper = (indent_of(line).removeprefix(self.indent) for line in later_lines)
        self._step = next(filter(None, deeper), _TEMPLATE_INDENT)
        self.fills = {hole: self._code_in(hole) for hole in found.bindings}
        parsed = source.language.parse_leniently(self.indent + place.before)
        self._comments = [each.text() for each in comments(parsed)]

    @property
    def comment_doubt(self) -> str:
        """Return a doubt if the match holds a comment, or its last line ends in one, such as `# noqa`."""
        has_comments = self._comments or (self._place.trail.strip() and not self._pattern.is_expression)
        return "a comment would lose its place" if has_comments else ""

    def after(self) -> str | None:
        """Return the replacement, or None if the match misread the code or the result would not fit."""
        pattern = self._pattern
        mark = self._source.language.comment_mark
        shares_line = self._place.lead.strip() or self._place.trail.partition(mark)[0].strip()
        if shares_line and not pattern.is_expression:
            return None
        bracketed = {hole: self._bracketed(hole) for hole in self.fills}
        # Filling `before` again must give the code back, or else the match misread it.
        original = self._meaning(self._place.before)
        if original is None or original != self._meaning(self.fill(pattern.before, bracketed, exact=True)):
            return None
        wanted = self._meaning(self.fill(pattern.after, bracketed, exact=True))
        text = None if wanted is None else self._lay_out(self._tidy(bracketed, wanted), wanted)
        return None if text is None else self._finish(text)

    def fill(self, template: str, fills: Mapping[str, str], *, exact: bool = False) -> str:
        """Return `template` filled in and indented. With `exact`, an expression's lines are not moved."""
        declaration = self._pattern.declaration
        head = self._found.declaration if declaration and template.startswith(declaration) else ""
        lines: list[str] = []
        for line in template.removeprefix(declaration if head else "").split("\n"):
            depth = indent_of(line)
            indent = self.indent + depth.replace(_TEMPLATE_INDENT, self._step)
            lines.append(indent + self._fill_line(line[len(depth) :], indent, fills, exact))
        return head + "\n".join(lines)[len(self.indent) :]

    def _fill_line(self, line: str, indent: str, fills: Mapping[str, str], exact: bool) -> str:
        """Fill one line's holes. The later lines of a hole's code move to that line's `indent`."""

        def moved(hole: re.Match[str]) -> str:
            text = fills[hole[0]]
            if "\n" not in text or (exact and not hole[0].startswith("$$$")):
                return text
            start = span(self._found.bindings[hole[0]][0])[0]
            return text.replace("\n" + indent_of(self._source.line_around(start, start)[0]), "\n" + indent)

        return HOLE.sub(moved, line)

    def _code_in(self, hole: str) -> str:
        nodes = self._found.bindings[hole]
        if not hole.startswith("$$$"):
            return self._found.filling(hole).text()
        return self._source.text[slice(*span(*nodes))] if nodes else ""

    def _bracketed(self, hole: str) -> str:
        """Return a hole's code in brackets, in which it keeps its meaning wherever it is put."""
        bare = hole.startswith("$$$") or _NEVER_BRACKETED.search(self._found.filling(hole).kind())
        return self.fills[hole] if bare else f"({self.fills[hole]})"

    def _meaning(self, text: str) -> Hashable | None:
        meaning = self._source.language.meaning
        return meaning(f"({text})") if self._pattern.is_expression else meaning(text, self.indent)

    def _tidy(self, bracketed: dict[str, str], wanted: Hashable) -> dict[str, str]:
        """Return each hole's code on one line and without brackets, as far as that keeps the meaning."""

        def keeps_meaning(fills: dict[str, str]) -> bool:
            return self._meaning(self.fill(self._pattern.after, fills, exact=True)) == wanted

        choices = {hole: list(self._spellings(hole, code)) for hole, code in bracketed.items()}
        if keeps_meaning(neatest := {hole: spellings[0] for hole, spellings in choices.items()}):
            return neatest
        fills = dict(bracketed)
        for hole, spellings in choices.items():
            fills[hole] = next(each for each in spellings if keeps_meaning(fills | {hole: each}))
        return fills

    def _spellings(self, hole: str, bracketed: str) -> Iterator[str]:
        """Yield the ways to write a hole's code, from the neatest to the `bracketed` one."""
        if hole.startswith("$$$"):
            yield bracketed
            return
        node = self._found.filling(hole)
        keeps_brackets = _keeps_brackets(node, hole, self._pattern)
        for text in [bracketed] if keeps_brackets else [self.fills[hole], bracketed]:
            joined = on_one_line(text.replace("\\\n", "\n"))
            if not comments(node) and len(self.indent + self._step + joined) <= self._source.width:
                yield joined
            yield text

    def _lay_out(self, fills: dict[str, str], wanted: Hashable) -> str | None:
        """Return the most compact layout that fits the width and has the wanted meaning."""
        pattern = self._pattern
        *compact, spread = _layouts(pattern.after)
        for template in compact:
            text = self.fill(template, fills)
            keeps_layout = text.count("\n") == template.count("\n") and self._fits(text)
            if keeps_layout and self._meaning(text) == wanted:
                return text
        if compact == [spread] and not pattern.caution:
            return None  # a one-line rewrite that needs several lines gains nothing
        spellings = (self.fill(spread, fills, exact=exact) for exact in (False, True))
        return next((text for text in spellings if self._meaning(text) == wanted), None)

    def _fits(self, text: str) -> bool:
        return all(_columns(line) <= self._source.width for line in (self._place.lead + text).split("\n"))

    def _finish(self, text: str) -> str:
        """Add needed brackets, follow the code's use of semicolons, and put displaced comments above."""
        if self._pattern.is_expression:
            return f"({text})" if self._needs_brackets(text) else text
        if text.endswith(";") and ";" not in self._place.before and not self._next_line_would_join():
            text = text.removesuffix(";")
        displaced = [comment for comment in self._comments if comment not in text]
        return f"\n{self.indent}".join([*displaced, text])

    def _needs_brackets(self, expression: str) -> bool:
        """Tell whether the new expression would bind differently to the operator around it."""
        parent = self._found.anchor.parent()
        if parent is None or not _OPERATORS.search(parent.kind()):
            return False
        start, end = span(parent)
        head = self._source.text[start : self._place.start]
        tail = self._source.text[self._place.end : end]
        return self._meaning(head + expression + tail) != self._meaning(f"{head}({expression}){tail}")

    def _next_line_would_join(self) -> bool:
        """Tell whether JavaScript would read the next line as part of the statement."""
        following = (each.text() for each in self._found.nodes[-1].next_all() if each.kind() != "comment")
        return not re.match(r"[\w$}]", next(following, "}"))


def _layouts(template: str) -> list[str]:
    """Return the ways to break a template into lines, from the most compact to the template itself."""
    lines = template.split("\n")
    if len(lines) > 2 and lines[0].endswith(("(", "[", "{")) and lines[-1][0] in ")]}":
        inner = _TEMPLATE_INDENT + on_one_line("\n".join(lines[1:-1]).strip())
        return [on_one_line(template), f"{lines[0]}\n{inner}\n{lines[-1]}", template]
    return [re.sub(r"\n\s*(?=\.)", "", template), template]


def _keeps_brackets(node: Node, hole: str, pattern: Pattern) -> bool:
    """Tell whether a hole's code stays in brackets, for readers or Prettier, even if they are needless."""
    kind, after = node.kind(), pattern.after
    if pattern.language.is_python:  # `not a == b` is right, but few would bet on it
        return kind == "comparison_operator" and f"not {hole}" in after
    is_test = f"{hole} ? " in after
    if is_test or f" ? {hole} : " in after or f" : {hole};" in after:
        operator = node.field("operator")
        is_nullish = operator is not None and operator.text() == "??"
        return bool(is_nullish or _BRACKETED_PART.search(kind) or (is_test and _BRACKETED_TEST.search(kind)))
    if f"!{hole}" in after:
        return bool(_BRACKETED_PART.search(kind) or _BRACKETED_TEST.search(kind))
    return bool(_LOOSE_IN_JAVASCRIPT.search(kind))


def _columns(line: str) -> int:
    """Return a line's width on the screen, where East Asian letters take two columns."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in line.expandtabs(4))
