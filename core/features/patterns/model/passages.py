"""The stretches of a file that a model may be shown: a chosen block, or a wordy comment."""

import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ....errors import InputError
from ..functions import enclosing_name
from ..languages import Node, comments, span, statements
from ..notes import DIRECTIVE, NOTATION
from ..sources import Source

MAX_LINES = 200
WORDY = 20  # words


class Passage(NamedTuple):
    start: int
    text: str
    line: int
    indent: str
    function: str

    @property
    def unindented(self) -> str:
        return textwrap.dedent(self.indent + self.text)


def block_at(source: Source, first: int, last: int | None) -> Passage:
    """The whole statements on those lines; without `last`, the one that starts on line `first`."""
    for block in source.root.find_all(any=[{"kind": kind} for kind in source.language.blocks]):
        inside = [node for node in statements(block) if first <= _line(node) <= (last or first)]
        if inside and (passage := _passage(source, inside)):
            if _line(inside[0]) != first and source.text.split("\n")[first - 1].strip():
                continue
            end = inside[-1].range().end.line + 1
            if last and (end > last or any(map(str.strip, source.text.split("\n")[end:last]))):
                break
            if end - first >= MAX_LINES:
                raise InputError(f"that block has over {MAX_LINES} lines; choose a smaller one")
            return passage
    raise InputError("those lines are not whole statements of one block; give the line on which one starts")


def wordy_comments(source: Source) -> Iterator[Passage]:
    """Runs of full-line comments with many words. Licences and what tools read are left alone."""
    mark = source.language.comment_mark
    own_line = [
        node for node in comments(source.root) if node.text().startswith(mark) and _passage(source, [node])
    ]
    for _, numbered in groupby(enumerate(own_line), key=lambda pair: _line(pair[1]) - pair[0]):
        run = [node for _, node in numbered]
        protected = any(DIRECTIVE.search(node.text()) or NOTATION.match(node.text()) for node in run)
        words = sum(len(node.text().split()) - 1 for node in run)
        if words >= WORDY and len(run) <= MAX_LINES and not protected and (passage := _passage(source, run)):
            yield passage


def _line(node: Node) -> int:
    return node.range().start.line + 1


def _passage(source: Source, nodes: list[Node]) -> Passage | None:
    """None if other code comes first on its line."""
    start, end = span(nodes[0])[0], span(nodes[-1])[1]
    indent = source.line_around(start, start)[0]
    if indent.strip():
        return None
    return Passage(
        start, source.text[start:end], _line(nodes[0]), indent, enclosing_name(nodes[0], source.language)
    )
