"""Writes the recap for a terminal, for a chat and for programs."""

import re
import time
from collections.abc import Iterator
from typing import Any

from ...engine.view import joined
from ...formats.text import count_of, one_line
from ...formats.times import DAY, MINUTE, iso_utc, start_of_day
from ...git.work import OwnCommit
from ..journal.entries import Pulse
from ..journal.listing import note_or_commit, subject_before
from .gathering import ProjectWork, Recap

_MOST_COMMITS_IN_A_CHAT = 20
# Only what Markdown would act on is escaped, because a chat without Markdown shows each backslash.
_MARKUP = re.compile(r"[\\`*\[<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+=-]|(?<=\d)[.)](?= )")


def as_json(recap: Recap) -> dict[str, Any]:
    return {"since": iso_utc(recap.since), "projects": [_json_of(each, recap) for each in recap.projects]}


def as_text(recap: Recap, now: float) -> str:
    lines = [_heading(recap, now)]
    shape = "%a %H:%M" if now - recap.since < 7 * DAY else "%Y-%m-%d %H:%M"
    for project in recap.projects:
        lines += ["", joined(one_line(project.name), *_facts(project))]
        for each in sorted((*project.commits, *project.pulses), key=lambda each: each.time):
            lines.append(f"  {time.strftime(shape, time.localtime(each.time))}  {_line_of(each, project)}")
    return "\n".join(lines)


def as_markdown(recap: Recap, now: float) -> str:
    lines = [f"**{_heading(recap, now)}**"]
    for project in recap.projects:
        facts = ", ".join(_facts(project))
        lines += ["", f"**{_escaped(project.name)}**" + (f" ({_escaped(facts)})" if facts else "")]
        notes = dict.fromkeys(each.note for each in project.pulses if each.note)
        lines += (f"- Note: {_escaped(note)}" for note in notes)
        lines += (f"- {_escaped(commit.subject)}" for commit in project.commits[-_MOST_COMMITS_IN_A_CHAT:])
        if (earlier := len(project.commits) - _MOST_COMMITS_IN_A_CHAT) > 0:
            lines.append(f"- and {count_of(earlier, 'earlier commit')}")
    return "\n".join(lines)


def _heading(recap: Recap, now: float) -> str:
    then = time.localtime(recap.since)
    year = f" {then.tm_year}" if then.tm_year != time.localtime(now).tm_year else ""
    clock = "" if recap.since == start_of_day(recap.since) else time.strftime(", %H:%M", then)
    day = f"{time.strftime('%A', then)} {then.tm_mday} {time.strftime('%B', then)}{year}{clock}"
    return f"Since {day}" if recap.projects else f"No work since {day}"


def _facts(project: ProjectWork) -> Iterator[str]:
    """Yield what is said beside the project's name."""
    hours, minutes = divmod(round(project.agent_seconds / MINUTE), 60)
    if hours or minutes:
        yield f"agents worked {hours} h {minutes} min" if hours else f"agents worked {minutes} min"
    if changes := project.changes:
        yield f"on {changes.branch or 'no branch'}"
        yield count_of(len(changes.files), "uncommitted file") if changes.files else "all committed"


def _line_of(each: Pulse | OwnCommit, project: ProjectWork) -> str:
    if isinstance(each, OwnCommit):
        return f"commit  {each.subject}"
    return f"{'note' if each.note else 'pulse':8}{note_or_commit(each, project.commits_read)}".rstrip()


def _json_of(project: ProjectWork, recap: Recap) -> dict[str, Any]:
    earlier = project.commits_read
    return {
        "name": project.name,
        "path": project.path and str(project.path),
        "branch": project.changes and project.changes.branch,
        "uncommitted_files": project.changes and len(project.changes.files),
        "pulses": [
            {"time": iso_utc(each.time), "note": each.note, "after_commit": subject_before(each, earlier)}
            for each in project.pulses
        ],
        "commits": [{"time": iso_utc(each.time), "subject": each.subject} for each in project.commits],
        "agent_minutes": round(project.agent_seconds / MINUTE) if recap.knows_agents else None,
    }


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
