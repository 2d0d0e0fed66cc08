import os

import pytest

from support.journals import NOW, entry, read_pulses, write_journal
from tidelamp.core.features.journal import pulses, watcher
from tidelamp.core.features.journal.pulse_queue import PulseCopy, load_copies, save_copies
from tidelamp.core.features.journal.recovery import lost_pulses, redo_pulse, undo_last_pulse
from tidelamp.core.features.journal.writer import OpenJournal, locked_journal
from tidelamp.core.features.workspaces.watcher import look_at_workspaces
from tidelamp.core.formats.times import DAY
from tidelamp.core.store.settings import Settings


@pytest.fixture
def log(workspace):
    return lambda note="", at=NOW: pulses.log_pulse(workspace, note, Settings(), at)


@pytest.fixture
def lost(workspace):
    return lambda: [copy.pulse.note for copy in lost_pulses(workspace, NOW)]


def notes(workspace):
    return [pulse.note for pulse in read_pulses(workspace)]


@pytest.mark.parametrize("keeps_the_line", [False, True])
@pytest.mark.parametrize(
    "by_rename",
    [
        pytest.param(True, marks=pytest.mark.skipif(os.name == "nt", reason="Windows renames no open file")),
        False,
    ],
)
def test_a_save_during_the_append_neither_loses_nor_doubles_the_pulse(
    monkeypatch, folders, workspace, log, keeps_the_line, by_rename
):
    write = OpenJournal.write

    def write_then_save(*arguments):
        write(*arguments)
        content = b"saved\n" + workspace.journal.read_bytes() * keeps_the_line
        if by_rename:
            workspace.journal.unlink()
        workspace.journal.write_bytes(content)

    with monkeypatch.context() as patch:
        patch.setattr(OpenJournal, "write", write_then_save)
        assert log("raced").waiting == (by_rename or not keeps_the_line)
    pulses.flush_queue(folders)
    assert notes(workspace) == ["raced"]


def test_a_pulse_is_kept_while_someone_else_holds_the_journal(monkeypatch, workspace, log):
    monkeypatch.setattr(pulses, "_JOURNAL_SECONDS", 0)
    log("one")
    with locked_journal(workspace, os.O_RDWR, 0):
        assert log("two").waiting
    log("three")
    assert notes(workspace) == ["one", "two", "three"]


def test_a_kept_pulse_can_be_undone_and_redone(folders, workspace, log):
    workspace.path.rmdir()
    log("kept")
    undo_last_pulse(workspace, NOW)
    assert redo_pulse(workspace, NOW)[1]
    workspace.path.mkdir()
    pulses.flush_queue(folders)
    assert notes(workspace) == ["kept"]


def test_a_pulse_of_the_same_second_hides_no_loss(workspace, log, lost):
    log("one")
    first = workspace.journal.read_bytes()
    log("two")
    write_journal(workspace.path, first + entry(NOW, "someone else's").encode())
    assert lost() == ["two"]


def test_a_landed_file_with_no_copy_serves_as_one(workspace, log, lost):
    log("from an earlier release")
    workspace.copies_file.write_bytes(b'junk\n[]\n{"name": 1}\n\xff')
    workspace.journal.unlink()
    assert lost() == ["from an earlier release"]


@pytest.mark.parametrize(
    ("days", "kept"),
    [(range(100), 31), ([0, 3000] * 50, 100), ([0] * 50 + [200] * 50, 100), ([-3000] * 50 + [0] * 50, 100)],
)
def test_copies_expire_with_days_of_use_and_not_with_leaps_of_the_clock(workspace, days, kept):
    copies = [PulseCopy(str(index), NOW + day * DAY, entry(NOW).strip()) for index, day in enumerate(days)]
    save_copies(workspace, copies)
    assert load_copies(workspace) == copies[-kept:]


def test_the_tray_looks_for_losses_only_after_a_change(monkeypatch, folders, workspace, log):
    log("one")
    journals, state = watcher.JournalWatcher(folders), look_at_workspaces(folders, NOW)
    assert journals.poll(state, NOW, Settings())[0].lost == ()
    workspace.journal.unlink()
    [copy] = journals.poll(state, NOW, Settings())[0].lost
    monkeypatch.delattr(watcher, "lost_pulses")
    assert journals.poll(state, NOW + 60, Settings())[0].lost == (copy,)


def test_the_tray_reads_a_changed_journal_once_while_nothing_is_lost(monkeypatch, folders, workspace, log):
    log("one")
    state = look_at_workspaces(folders, NOW)
    monkeypatch.delattr("tidelamp.core.features.journal.recovery.JournalReader")
    [view] = watcher.JournalWatcher(folders).poll(state, NOW, Settings())
    assert (view.last_note.note, view.lost) == ("one", ())
