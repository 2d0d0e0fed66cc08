"""The one line that stands for the menu in a status bar or a prompt."""

import re

from ...core.engine.report import Report
from ...core.formats.text import one_line

# What a shell's prompt or tmux would act on. A percentage keeps its sign.
_PROMPT_SYNTAX = re.compile(r"[$`\\!#]|(?<!\d)%|%(?! |$)")
_LINE_PARTS = 2


def bar_line(report: Report) -> str:
    """A bar has little room, so the coherence gives way to an agent."""
    parts, coherence = report.brief, report.data.get("coherence")
    if coherence and len(parts) > _LINE_PARTS:
        parts = [part for part in parts if not part.startswith(coherence["label"])]
    return one_line(" · ".join(parts)) or "Tidelamp"


def prompt_line(report: Report) -> str:
    return _PROMPT_SYNTAX.sub("_", bar_line(report))
