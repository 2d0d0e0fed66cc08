"""A stretch of neighbouring statements, and whether a helper could take its place."""

import re
from typing import NamedTuple

from .shapes import BOUND, GAP, LITERAL, Block, Statement

MAX_LITERAL_SHARE = 0.5
_CONTROL = frozenset({"if", "for", "while", "try", "with", "switch"})
_LOOPS = frozenset({"for", "while", "switch"})
_EXITS = frozenset({"return", "raise", "throw"})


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
        variables = self.run.file.locals_of(self.run.function)
        numbers: dict[str, str] = {}
        return tuple(
            numbers.setdefault(text, f"#{len(numbers)}") if text in variables else text
            for text in self.fillings
        )

    def inputs(self) -> list[str]:
        """The function's variables that it reads before it sets them."""
        variables = self.run.file.locals_of(self.run.function)
        own = self.run.file.bound_between(self.first.gap_start, self.last.gap_end)
        settled = own - self.run.file.bound_between(self.run.function.gap_start, self.first.gap_start)
        being_set: set[str] = set()  # in `x = f(x)`, the old x is read
        found: list[str] = []
        gaps = zip(self.fillings, self.roles, strict=True)
        for token in self.tokens:
            if token in (";", "{"):
                settled |= being_set
            elif token == GAP:
                name, role = next(gaps)
                if role == BOUND:
                    being_set.add(name)
                elif name in variables and name not in settled:
                    found.append(name)
        return list(dict.fromkeys(found))

    def outputs(self) -> list[str]:
        """The variables that it sets and the rest of the function reads."""
        file, end = self.run.file, self.run.function.gap_end
        later = zip(file.fillings[self.last.gap_end : end], file.roles[self.last.gap_end : end], strict=True)
        next_roles = dict(reversed(list(later)))
        bound = file.bound_between(self.first.gap_start, self.last.gap_end)
        return [
            name
            for name in dict.fromkeys(self.fillings)
            if name in bound and next_roles.get(name, BOUND) != BOUND
        ]

    def is_table(self) -> bool:
        """Data in the guise of code: mostly literals, one line over and over, or bare assignments."""
        statements, tokens, roles = self.run.statements[self.start : self.end], self.tokens, self.roles
        repetitive = len({statement.shape for statement in statements}) <= len(statements) / 2
        is_data = repetitive or "(" not in tokens or roles.count(LITERAL) > MAX_LITERAL_SHARE * len(roles)
        return sum(statement.size for statement in statements) < 2 or (
            is_data and _CONTROL.isdisjoint(tokens)
        )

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
