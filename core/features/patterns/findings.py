"""A proposed change to one place in one file."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from .functions import enclosing_name
from .languages import Node, line_of, span
from .sources import Edit, Source
from .state import Lesson

MODEL_DOUBT = "a model wrote it, and nothing shows that it is right"


class Finding(NamedTuple):
    path: str  # relative to the workspace, with forward slashes
    line: int
    function: str  # empty outside any
    start: int  # of `before`, in the file's text
    before: str
    lead: str  # what stands before it on its first line, and after it on its last
    trail: str
    id: str = ""  # stays the same when the code around it moves
    pattern: str = ""
    title: str = ""
    after: str = ""
    score: float = 0
    doubt: str = ""  # why it is only a suggestion; empty if it is safe
    fingerprint: str = ""  # like `id`, but the same in a file of any name
    lacks: str = ""  # a helper that `after` calls and the file does not have
    teaches: tuple[str, Lesson] | None = None  # the pattern that a yes would add, with a name for it

    @classmethod
    def at(cls, source: Source, path: str, nodes: Sequence[Node]) -> "Finding":
        """Only the place: what is proposed for it is filled in afterwards."""
        start, end = span(nodes[0])[0], span(nodes[-1])[1]
        function, around = enclosing_name(nodes[0], source.language), source.line_around(start, end)
        return cls(path, line_of(nodes[0]), function, start, source.text[start:end], *around)

    def identified(self, *facts: str) -> "Finding":
        return self._replace(
            id=identify(self.path, self.function, *facts), fingerprint=identify(self.function, *facts)
        )

    def overlaps(self, other: "Finding") -> bool:
        return self.start < other.edit.end and other.start < self.edit.end

    @property
    def safe(self) -> bool:
        return not self.doubt

    @property
    def by_model(self) -> bool:
        return self.doubt == MODEL_DOUBT

    @property
    def edit(self) -> Edit:
        return Edit(self.start, self.start + len(self.before), self.after)


def identify(*facts: str) -> str:
    """A short name for whatever has these facts, blind to their spacing."""
    words = "\0".join("".join(fact.split()) for fact in facts)
    return hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:10]
