"""Gives a repeat a name, a signature and its places."""

import re
from collections import Counter
from itertools import pairwise
from keyword import iskeyword
from typing import NamedTuple

from ..findings import identify
from .repeats import Repeat
from .shapes import GAP, LITERAL
from .windows import Window, words_of

# Calls that say little about what a block is for.
_EVERYDAY = frozenset(
    [
        "len",
        "str",
        "int",
        "isinstance",
        "range",
        "list",
        "dict",
        "set",
        "tuple",
        "append",
        "push",
        "get",
        "format",
        "join",
        "getattr",
        "hasattr",
        "super",
        "switch",
        "catch",
        "function",
        "print",
        "log",
    ]
)


class Occurrence(NamedTuple):
    path: str
    line: int
    end_line: int
    function: str


class Discovery(NamedTuple):
    id: str
    name: str
    signature: str
    lines: int
    lines_saved: int
    score: float  # the share of the places' lines that would go
    places: list[Occurrence]
    holes: dict[str, list[str]]  # what each place puts there
    fingerprint: str  # the same however many places it has, and whatever their files are called

    def named(self, name: str) -> "Discovery":
        return self._replace(name=name, signature=name + self.signature.removeprefix(self.name))


def describe(repeat: Repeat) -> Discovery:
    windows, sample = repeat.windows, repeat.windows[0]
    inputs, outputs = repeat.inputs_and_outputs
    holes: dict[str, list[str]] = {}
    for gap in repeat.holes:
        values = [window.fillings[gap] for window in windows]
        holes[unused(_hole_name(sample, gap, values), [*inputs, *outputs, *holes])] = values
    name = _helper_name(windows, _purpose(sample, inputs, outputs))
    results = ", ".join(outputs) or ("result" if "return" in sample.tokens else "")
    fixed = [
        text for text, other in zip(sample.canonical(), windows[1].fillings, strict=True) if text == other
    ]
    shared = (GAP if hole else text for text, hole in zip(sample.canonical(), repeat.hole_at, strict=True))
    return Discovery(
        identify(*sample.tokens, *fixed),
        name,
        f"{name}({', '.join([*inputs, *holes])})" + (f" -> {results}" if results else ""),
        repeat.lines,
        repeat.lines_saved,
        round(repeat.lines_saved / (repeat.lines * len(windows)), 3),
        [Occurrence(w.run.file.path, w.first.line, w.last.last_line, w.run.function) for w in windows],
        holes,
        identify(*sample.tokens, *shared),
    )


def _helper_name(windows: list[Window], purpose: list[str]) -> str:
    """From what the functions' names share if it is their main work, else from what the block does."""
    sample = windows[0]
    names = [words_of(window.run.function.rpartition(".")[2]) for window in windows]
    counts = Counter(word for words in names for word in set(words))
    shared = [word for word in names[0] if counts[word] > len(names) / 2]
    whole = sum(window.is_whole_function for window in windows) > len(windows) / 2
    namesakes = len({window.run.function for window in windows}) > 1 and names == names[:1] * len(names)
    if shared and (whole or namesakes) and shared != ["init"]:
        words = (
            (shared if namesakes or len(shared) > 1 else [*shared, "any"]) if whole else [*shared[:3], "step"]
        )
    else:
        words = purpose or [*(shared or names[0]), "step"]
    words = words[:4]
    if sample.run.file.language.is_python:
        return "_".join(words)
    return words[0] + "".join(word.title() for word in words[1:])


def _purpose(window: Window, inputs: list[str], outputs: list[str]) -> list[str]:
    fillings = iter(window.fillings)
    code = [next(fillings) if token == GAP else token for token in window.tokens]
    calls = [
        word
        for word, following in pairwise(code)
        if following == "(" and word.isidentifier() and not iskeyword(word)
    ]
    telling = [word for word in calls if word not in _EVERYDAY and not word.endswith(("Error", "Exception"))]
    if outputs:
        return ["get", *words_of(outputs[-1])]
    if not telling and {"raise", "throw"} & set(code):
        subjects = [name for name in inputs if name not in ("self", "this")]
        return ["check", *words_of(subjects[0] if subjects else "state")]
    return [*words_of(max(telling, key=len))[:3], "step"] if telling else []


def _hole_name(window: Window, gap: int, values: list[str]) -> str:
    tokens = window.tokens
    at = [index for index, token in enumerate(tokens) if token == GAP][gap]
    if at > 1 and tokens[at - 1] in ("=", ":") and tokens[at - 2].isidentifier():
        return tokens[at - 2]  # a keyword argument, a key or an attribute
    if window.roles[gap] != LITERAL:
        return "make" if tokens[at + 1] == "(" else "kind"
    if all(re.match(r"\w*['\"`]", value) for value in values):
        return "message" if any(" " in value for value in values) else "text"
    return "flag" if values[0].lower() in ("true", "false") else "number"


def unused(name: str, taken: list[str]) -> str:
    spellings = (name, *(f"{name}{number}" for number in range(2, len(taken) + 3)))
    return next(spelling for spelling in spellings if spelling not in taken)
