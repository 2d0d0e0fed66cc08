"""The stretches of a file that a model may be shown: a chosen block, or a wordy comment."""

from collections.abc import Iterator
from itertools import groupby

from ....errors import InputError
from ..findings import Finding
from ..languages import Node, comments, line_of, of_kinds, span, statements
from ..notes import DIRECTIVE, NOTATION
from ..sources import Source

MAX_LINES = 200
WORDY = 20  # words


def block_at(source: Source, first: int, last: int | None) -> list[Node]:
    """The whole statements on those lines; without `last`, the one that starts on line `first`."""
    for block in of_kinds(source.root, source.language.blocks):
        inside = [node for node in statements(block) if first <= line_of(node) <= (last or first)]
        if inside and _starts_line(source, inside[0]):
            if line_of(inside[0]) != first and source.text.split("\n")[first - 1].strip():
                continue
            end = inside[-1].range().end.line + 1
            if last and (end > last or any(map(str.strip, source.text.split("\n")[end:last]))):
                break
            if end - first >= MAX_LINES:
                raise InputError(f"that block has over {MAX_LINES} lines; choose a smaller one")
            return inside
    raise InputError("those lines are not whole statements of one block; give the line on which one starts")


def wordy_comments(source: Source, path: str) -> Iterator[Finding]:
    """Runs of full-line comments with many words. Licences and what tools read are left alone."""
    mark = source.language.comment_mark
    own_line = [
        node for node in comments(source.root) if node.text().startswith(mark) and _starts_line(source, node)
    ]
    for _, numbered in groupby(enumerate(own_line), key=lambda pair: line_of(pair[1]) - pair[0]):
        run = [node for _, node in numbered]
        protected = any(DIRECTIVE.search(node.text()) or NOTATION.match(node.text()) for node in run)
        words = sum(len(node.text().split()) - 1 for node in run)
        if words >= WORDY and len(run) <= MAX_LINES and not protected:
            yield Finding.at(source, path, run)


def _starts_line(source: Source, node: Node) -> bool:
    return not source.line_around(*span(node))[0].strip()
