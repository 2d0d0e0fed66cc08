"""Rewriting a text with the known patterns, with their guards or without."""

import textwrap
from dataclasses import replace
from functools import cache

from tidelamp.core.features.patterns.editing import edited
from tidelamp.core.features.patterns.parsing.sources import Source
from tidelamp.core.features.patterns.rewrites.library import builtin_patterns
from tidelamp.core.features.patterns.rewrites.rewriter import Rewriter

ROWS = """\
def load_rows(lines):
    rows = []
    for line in lines:
        if line.strip():
            rows.append(line.split(","))
    return sorted(rows)
"""
ROWS_REWRITTEN = """\
def load_rows(lines):
    rows = [line.split(",") for line in lines if line.strip()]
    return sorted(rows)
"""


@cache
def rewriter(guarded=True):
    """Without guards, whatever has a pattern's form counts as safe."""
    if guarded:
        return Rewriter(builtin_patterns())
    return Rewriter([replace(pattern, requires=(), guards=()) for pattern in builtin_patterns()])


def source_of(code, name="app.py"):
    return Source(name, textwrap.dedent(code).encode())


def findings_in(code, name="app.py", guarded=True):
    return rewriter(guarded).findings(source_of(code, name))


def safely_rewritten(code, name="app.py", guarded=True):
    safe = [finding for finding in findings_in(code, name, guarded) if finding.safe]
    return edited(source_of(code, name), safe).decode()
