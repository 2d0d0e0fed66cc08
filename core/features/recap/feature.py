"""Puts the recap in the menu: where you left off, and the stand-up to paste."""

from collections.abc import Iterator

from ...engine.feature import Click, Feature, Handler
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, MenuRow, plain_rows, separator
from ...formats.text import count_of, one_line
from ...formats.times import MINUTE, ago_in_words
from ...system.launcher import run_own_command
from ..checkout.feature import CheckoutState
from ..journal.watcher import JournalState
from ..submenus import JOURNAL, WORKSPACE

_NAMED_FILES = 2
_TEXT_LENGTH = 42  # leaves room in a row for its label and its date


def _copy_stand_up(click: Click) -> str:
    click.desktop.copy_text(run_own_command("recap", "--format", "markdown"))
    return "Copied the stand-up"


def _show(_click: Click) -> None:
    run_own_command("recap", "--page")


def _left_off(snapshot: Snapshot) -> list[Item]:
    """Return the rows of "Where you left off" for the active project."""
    view = snapshot.of(JournalState).active
    checkout = snapshot.of(CheckoutState).at(view and view.workspace.path)
    noted, changes, commits = view and view.last_note, checkout.changes, checkout.commits

    def dated(text: str, time: float) -> str:
        return f"{one_line(text, _TEXT_LENGTH)} ({ago_in_words(snapshot.now - time)})"

    words = changes.if_clean.capitalize() if changes else ""
    clean = words if snapshot.now - checkout.asked_at < MINUTE else dated(words, checkout.asked_at)
    rows = plain_rows(
        note=f"Last note: {dated(noted.note, noted.time)}" if noted else "No note yet",
        branch=changes and f"Branch: {one_line(changes.branch or 'none', _TEXT_LENGTH)}",
        commit=f"Last commit: {dated(commits[-1].subject, commits[-1].time)}" if commits else None,
        files=changes and (_uncommitted(changes.files) if changes.files else clean),
    )
    return [*rows, separator("all"), Item("recap", "Recap of all projects…", Action("show_recap"))]


def _uncommitted(files: tuple[str, ...]) -> str:
    names = ", ".join(name.rpartition("/")[2] for name in files[:_NAMED_FILES])
    names = one_line(f"{names}, …" if len(files) > _NAMED_FILES else names, _TEXT_LENGTH)
    return f"{count_of(len(files), 'uncommitted file')}: {names}"


class Recapping(Feature):
    parts = (Handler("copy_stand_up", _copy_stand_up), Handler("show_recap", _show))

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("left off", "Where you left off"), _left_off, WORKSPACE)
        yield MenuRow(Item("stand-up", "Copy stand-up", Action("copy_stand_up")), under=JOURNAL)


FEATURE = Recapping
