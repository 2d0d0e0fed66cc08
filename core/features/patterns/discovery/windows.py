"""A stretch of neighbouring statements, and whether a helper could take its place."""

import re
from functools import lru_cache
from typing import NamedTuple

from ..languages import Node, parse_leniently, span, statements
from .shapes import END, LITERAL, VARIABLE, Block, Statement

MAX_LITERAL_SHARE = 0.5
_CONTROL = frozenset({"if", "for", "while", "try", "with", "switch"})
_LOOPS = frozenset({"for", "while", "switch"})
_EXITS = frozenset({"return", "raise", "throw"})
_parsed = lru_cache(maxsize=16)(parse_leniently)


class Window(NamedTuple):
    run: Block
    start: int
    end: int

    @property
    def first(self) -> Statement:
        return self.run.statements[self.start]

    @property
    def last(self) -> Statement:
        return self.run.statements[self.end - 1]

    @property
    def lines(self) -> int:
        return self.run.file.code_lines(self.first, self.last)

    @property
    def tokens(self) -> list[str]:
        return self.run.file.tokens[self.first.token_start : self.last.token_end]

    @property
    def fillings(self) -> list[str]:
        return self.run.file.fillings[self.first.gap_start : self.last.gap_end]

    @property
    def roles(self) -> bytearray:
        return self.run.file.roles[self.first.gap_start : self.last.gap_end]

    @property
    def is_whole_function(self) -> bool:
        return self.run.is_body and self.end - self.start == len(self.run.statements)

    def canonical(self) -> tuple[str, ...]:
        """Its fillings with variables numbered, since what they are called makes no difference."""
        numbers: dict[str, str] = {}
        return tuple(
            numbers.setdefault(text, f"#{len(numbers)}") if role == VARIABLE else text
            for text, role in zip(self.fillings, self.roles, strict=True)
        )

    def nodes(self) -> list[Node]:
        """Its statements, parsed again: a scan cannot keep every file's tree."""
        starts = {statement.start for statement in self.run.statements[self.start : self.end]}
        node = _parsed(self.run.code, language := self.run.file.language)
        while True:
            found = [child for child in statements(node) if span(child)[0] in starts]
            if found and node.kind() in language.blocks and node.parent():
                return found
            inner = [
                child
                for child in node.named_children()
                if span(child)[0] <= self.first.start < span(child)[1]
            ]
            if not inner:
                return []
            node = inner[0]

    def is_table(self) -> bool:
        """Data in the guise of code: mostly literals, one line over and over, or bare assignments."""
        statements, tokens, roles = self.run.statements[self.start : self.end], self.tokens, self.roles
        repetitive = len({statement.shape for statement in statements}) <= len(statements) / 2
        is_data = repetitive or "(" not in tokens or roles.count(LITERAL) > MAX_LITERAL_SHARE * len(roles)
        return tokens.count(END) < 2 or (is_data and _CONTROL.isdisjoint(tokens))

    def jumps_out(self) -> bool:
        """Whether it steers the function around it in a way that a call could not."""
        tokens = self.tokens
        jump = next((at for at, token in enumerate(tokens) if token in ("break", "continue")), None)
        if jump is not None and _LOOPS.isdisjoint(tokens[:jump]):
            return True
        ends_function = self.run.is_body and self.end == len(self.run.statements)
        last_word = self.run.file.tokens[self.last.token_start]
        return "return" in tokens and not ends_function and last_word not in _EXITS


def words_of(name: str) -> list[str]:
    """`loadRows` and `load_rows` alike."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name)]
