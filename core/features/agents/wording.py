"""A run in a few words, for the menu and for notifications."""

from ...engine.menu import NAME_LENGTH
from ...formats.text import one_line
from .needs import Need
from .runs import Reason, Run

WANTS = {
    Reason.APPROVAL: "needs approval",
    Reason.QUESTION: "asks a question",
    Reason.ERROR: "failed",
    Reason.FINISHED: "finished",
}


def place_of(run: Run) -> str:
    """Such as "orbit (main)"."""
    project = one_line(run.project, NAME_LENGTH)
    return f"{project} ({one_line(run.branch, NAME_LENGTH)})" if run.branch else project


def doing_in_words(run: Run, doing: str) -> str:
    return f"{one_line(run.title, NAME_LENGTH)} {doing}" + (f" in {place_of(run)}" if run.project else "")


def need_in_words(need: Need) -> str:
    return doing_in_words(need.run, WANTS[need.reason])
