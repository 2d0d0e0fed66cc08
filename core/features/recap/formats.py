"""Writes the recap for a terminal, for a chat, as a page and for programs."""

import re
import time
from collections.abc import Iterator
from typing import Any

from ...engine.view import joined
from ...formats.sections import Section
from ...formats.text import count_of, one_line
from ...formats.times import DAY, MINUTE, iso_or_none, iso_utc, local_day, start_of_day
from ..journal.listing import note_or_commit, subject_before
from .gathering import ProjectWork, Recap, midnight_of

_MOST_NAMES = 8
# Only what Markdown would act on is escaped, because a chat without Markdown shows each backslash.
_MARKUP = re.compile(r"[\\`*\[<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+=-]|(?<=\d)[.)](?= )")


def as_json(recap: Recap) -> dict[str, Any]:
    projects = [_json_of(each, recap) for each in recap.projects]
    return {"since": iso_utc(recap.since), "until": iso_or_none(recap.until), "projects": projects}


def as_text(recap: Recap, now: float) -> str:
    lines = [heading(recap, now)]
    for section in as_sections(recap, now):
        lines += ["", *filter(None, [joined(section.title, section.remark), section.text])]
        lines += (f"  {label}  {words}".rstrip() for label, words in section.rows)
    return "\n".join(lines)


def as_sections(recap: Recap, now: float) -> list[Section]:
    """Return a section for each project, or one that says what was searched."""
    sections: list[Section] = []
    day_shape = "%a" if now - recap.since < 7 * DAY else "%Y-%m-%d"
    for project in recap.projects:
        entries = [(each.time, "commit", each.subject) for each in project.commits]
        said = {each: note_or_commit(each, project.commits_read) for each in project.pulses}
        entries += ((each.time, "note" if each.note else "pulse", said[each]) for each in project.pulses)
        entries += ((midnight_of(day), "", _unlisted(count)) for day, count in project.unlisted.items())
        rows = [
            (time.strftime(f"{day_shape} {'%H:%M' if kind else '':5}  {kind:6}", time.localtime(when)), words)
            for when, kind, words in sorted(entries, key=lambda entry: entry[0])
        ]
        facts = joined(_agents(project.agent_seconds.total()), *_standing(project, recap))
        sections.append(Section(project.title, rows=rows, remark=facts))
    return sections or [Section("What was searched", _searched(recap))]


def as_markdown(recap: Recap, now: float) -> str:
    """Return a stand-up: each day with the projects worked in, and then where each stands."""
    lines = [f"**{heading(recap, now)}**"]
    days = {project: set(map(local_day, project.times())) for project in recap.projects}
    for day in sorted(set[str]().union(*days.values())):
        lines += ["", f"**{'Today' if day == local_day(now) else _in_words(midnight_of(day), now)}**"]
        for project in (each for each in recap.projects if day in days[each]):
            agents = _agents(project.agent_seconds[day])
            lines.append(f"- {_escaped(project.title)}" + (f" ({agents})" if agents else ""))
            lines += (f"  - {_escaped(line)}" for line in _done_on(day, project))
    if standings := {each: facts for each in recap.projects if (facts := ", ".join(_standing(each, recap)))}:
        lines += ["", "**Now**"]
        lines += (f"- {_escaped(f'{each.title}: {facts}')}" for each, facts in standings.items())
    return "\n".join(lines if recap.projects else [*lines, "", _escaped(_searched(recap))])


def heading(recap: Recap, now: float) -> str:
    """Return the recap's first line, such as "Since Friday 1 January"."""
    period = f"since {_in_words(recap.since, now)}"
    if until := recap.until:  # an end at midnight is named by the day that it closes
        last = start_of_day(until - 1) if until == start_of_day(until) else until
        first, end = _in_words(recap.since, now), _in_words(last, now)
        period = f"on {first}" if last == recap.since else f"from {first} to {end}"
    return period[0].upper() + period[1:] if recap.projects else f"No work {period}"


def _in_words(when: float, now: float) -> str:
    then = time.localtime(when)
    year = f" {then.tm_year}" if then.tm_year != time.localtime(now).tm_year else ""
    clock = "" if when == start_of_day(when) else time.strftime(", %H:%M", then)
    return f"{time.strftime('%A', then)} {then.tm_mday} {time.strftime('%B', then)}{year}{clock}"


def _done_on(day: str, project: ProjectWork) -> Iterator[str]:
    notes = dict.fromkeys(each.note for each in project.pulses if each.note and local_day(each.time) == day)
    yield from (f"Note: {note}" for note in notes)
    yield from (each.subject for each in project.commits if local_day(each.time) == day)
    if project.unlisted[day]:
        yield _unlisted(project.unlisted[day])


def _unlisted(count: int) -> str:
    return f"{count_of(count, 'commit')} that git no longer lists"


def _agents(seconds: int) -> str:
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    return f"agents worked {f'{hours} h ' if hours else ''}{minutes} min" if hours or minutes else ""


def _standing(project: ProjectWork, recap: Recap) -> Iterator[str]:
    """Yield where the project stands now. That has no place in the recap of an earlier time."""
    if (changes := project.changes) and not recap.until:
        yield f"on {changes.branch or 'no branch'}"
        yield count_of(len(changes.files), "uncommitted file") if changes.files else changes.if_clean


def _searched(recap: Recap) -> str:
    """Return what an empty recap says: where it looked, and for whose commits."""
    names = [each.title for each in recap.searched if each.path]
    hint = "To add a project, or a folder of repositories: tidelamp workspace add DIR"
    if not names:
        return f"There is no project yet, and this folder is in no repository. {hint}"
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
    addresses = {address for each in recap.searched if each.checkout for address in each.checkout.addresses()}
    commits = f", commits by {one_line(' or '.join(sorted(addresses)))}" if addresses else ""
    return f"Looked in {', '.join(names)} for notes{commits} and agents' work. {hint}"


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
        "unlisted_commits": project.unlisted.total(),
        "agent_minutes": round(project.agent_seconds.total() / MINUTE) if recap.knows_agents else None,
    }


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
