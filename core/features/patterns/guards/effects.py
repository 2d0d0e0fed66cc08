"""Things that code can do which work in a loop but not in a comprehension."""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from .scopes import words_in

# Ways to reach a caller's frame, to which a comprehension adds one.
FRAME_WORDS = frozenset({"_getframe", "currentframe", "f_back", "f_locals", "extract_stack", "format_stack"})
_STEPPING = frozenset({"__next__", "send", "throw", "next"})


class Effect(NamedTuple):
    hint: re.Pattern[str]  # code whose text lacks this does not have the effect
    shows_in: Callable[[ast.AST], bool]


def _may_stop(tree: ast.AST) -> bool:
    """Whether `tree` raises StopIteration, or steps an iterator with no default."""
    with_default = {
        node.func for node in ast.walk(tree) if isinstance(node, ast.Call) and len(node.args) == 2
    }
    return any(
        (isinstance(node, ast.Name) and node.id == "next" and node not in with_default)
        or (isinstance(node, ast.Attribute) and node.attr in _STEPPING)
        or (isinstance(node, ast.Raise) and "StopIteration" in words_in(node))
        for node in ast.walk(tree)
    )


def _reads_frames(tree: ast.AST) -> bool:
    words = words_in(tree)
    return (
        isinstance(tree, ast.ImportFrom)  # of a frame word under another name
        or bool(words & FRAME_WORDS)
        or {"inspect", "stack"} <= words
        or any(isinstance(node, ast.keyword) and node.arg == "stacklevel" for node in ast.walk(tree))
    )


STOPS = Effect(re.compile("next|StopIteration|send|throw"), _may_stop)
READS_FRAMES = Effect(re.compile("|".join([*FRAME_WORDS, "stack"])), _reads_frames)
