"""A proposed change to one place in one file."""

import hashlib
from typing import NamedTuple

from .sources import Edit

MODEL_DOUBT = "a model wrote it, and nothing shows that it is right"


class Finding(NamedTuple):
    id: str  # stays the same when the code around it moves
    path: str  # relative to the workspace, with forward slashes
    line: int
    function: str  # empty outside any
    pattern: str
    title: str
    before: str
    after: str
    score: float
    doubt: str  # why it is only a suggestion; empty if it is safe
    start: int  # of `before`, in the file's text
    lead: str  # what stands before it on its first line, and after it on its last
    trail: str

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
