import json
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.journals import NOW, add_private, entry, read_pulses, touch, write_journal
from tidelamp.core.errors import InputError
from tidelamp.core.features.journal import pulses
from tidelamp.core.features.journal.listing import find_pulses, pulses_of_day_as_text
from tidelamp.core.features.journal.pulse_queue import all_waiting
from tidelamp.core.features.journal.pulses import flush_queue, log_pulse
from tidelamp.core.features.journal.records import read_last_sample
from tidelamp.core.features.journal.recovery import undo_last_pulse
from tidelamp.core.features.journal.writer import OpenJournal
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.features.workspaces.scan import Scan, save_scan
from tidelamp.core.formats.times import DAY, HOUR
from tidelamp.core.store.settings import Settings


@pytest.fixture
def log(workspace):
    return lambda note="", at=NOW: log_pulse(workspace, note, Settings(), at)


def notes(workspace):
    return [pulse.note for pulse in read_pulses(workspace)]


def test_a_pulse_records_the_reading_taken_just_before_it(log, workspace):
    first, second = log(at=NOW - 84 * HOUR), log()
    assert (first.reading.recency, first.reading.rhythm) == (0, 0)
    assert (second.reading.recency, round(second.reading.rhythm, 3)) == (0.5, 0.014)
    assert json.loads(workspace.last_sample.read_text()) == second.reading.to_json()


@pytest.mark.parametrize(("age", "seconds", "energy"), [(600, 5, 0.25), (600, 0.001, 1), (DAY, 5, 1)])
def test_a_pulse_uses_the_latest_scan_unless_that_is_old_or_took_no_time(
    workspace, log, age, seconds, energy
):
    touch(workspace.path, "new.txt", at=NOW)
    save_scan(workspace, Scan(NOW - age, 4, ((int(NOW - age) // 60, 1),), seconds=seconds))
    assert log().reading.energy_24h == energy


def test_undo_steps_back_through_the_samples(workspace, log):
    log("one", NOW - HOUR)
    after_one = workspace.last_sample.read_bytes()
    log("two")
    log("three")
    assert [undo_last_pulse(workspace, NOW).note for _ in range(2)] == ["three", "two"]
    assert workspace.last_sample.read_bytes() == after_one
    undo_last_pulse(workspace, NOW)
    assert not workspace.last_sample.exists()
    with pytest.raises(InputError, match="no pulse to undo"):
        undo_last_pulse(workspace, NOW)


def test_undo_keeps_what_was_written_and_sampled_since(workspace, log):
    log("one")
    write_journal(workspace.path, b"# Title\n" + workspace.journal.read_bytes() + b"My own words")
    workspace.last_sample.write_text('{"sampled_at": "2026-03-02T09:50:00Z"}')
    undo_last_pulse(workspace, NOW + HOUR)
    assert workspace.journal.read_bytes() == b"# Title\nMy own words"
    assert "09:50" in workspace.last_sample.read_text()


def test_a_pulse_for_a_missing_folder_lands_later_with_its_own_time_and_reading(folders, workspace, log):
    write_journal(workspace.path, entry(NOW - 42 * HOUR))
    away = workspace.path.rename(workspace.path.with_name("away"))
    kept = [log("one"), log("two", NOW + HOUR), log("undone", NOW + HOUR)]
    assert [(each.waiting, each.pulse.label) for each in kept] == [(True, None)] * 3
    assert undo_last_pulse(workspace, NOW + HOUR).note == "undone"
    flush_queue(folders)
    assert len(all_waiting(folders)) == 2
    assert not workspace.path.exists()

    away.rename(workspace.path)
    for _ in range(2):
        flush_queue(folders)
        assert (notes(workspace), all_waiting(folders)) == (["", "one", "two"], [])
    assert "09:41:07Z | STIRRING 0.452 | recency=0.75" in workspace.journal.read_text("utf-8")


def test_kept_pulses_of_a_workspace_that_is_gone_for_good_go_to_the_default_one(folders, workspace, log):
    workspace.path.rmdir()
    log("orphan")
    Workspaces(folders).remove("orbit")
    flush_queue(folders)
    assert notes(Workspaces(folders).default) == ["orphan"]


def test_kept_pulses_follow_a_workspace_that_is_made_private(folders, workspace, log):
    touch(workspace.path, "memory")
    assert log("blocked").waiting
    private = add_private(folders, workspace.path)
    flush_queue(folders)
    assert notes(private) == ["blocked"]


class Crash(BaseException):
    pass


def crash_after(monkeypatch, byte_count, log):
    def write_part(journal, append):
        journal.file.write(append.content[:byte_count])
        raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(OpenJournal, "write", write_part)
        log("interrupted")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("byte_count", [0, 1, 9, 40, 91, 1000])
def test_an_append_cut_at_any_byte_is_completed_once(monkeypatch, workspace, log, encoding, byte_count):
    write_journal(workspace.path, "no final newline".encode(encoding))
    crash_after(monkeypatch, byte_count, log)
    log("next")
    assert notes(workspace) == ["interrupted", "next"]
    assert len(workspace.journal.read_text(encoding).splitlines()) == 3


@pytest.mark.parametrize("byte_count", [0, 1000])
def test_an_edit_after_a_crash_neither_loses_nor_doubles_the_pulse(
    monkeypatch, folders, workspace, log, byte_count
):
    crash_after(monkeypatch, byte_count, log)
    write_journal(workspace.path, b"A title\n" + workspace.journal.read_bytes())
    flush_queue(folders)
    assert notes(workspace) == ["interrupted"]


def test_a_stuck_writer_does_not_cost_the_pulse(monkeypatch, folders, workspace, log):
    monkeypatch.setattr(pulses, "LOCK_SECONDS", 0)
    with workspace.lock():
        assert log("patient").waiting
    flush_queue(folders)
    assert notes(workspace) == ["patient"]


def test_an_unusable_data_folder_does_not_stop_the_journal(folders, workspace, log):
    touch(folders.data, "pulses")
    assert not log("direct").waiting
    assert notes(workspace) == ["direct"]


@given(junk=st.binary() | st.sampled_from([b"[]", b"null", b'{"sampled_at": 7}', b'{"sampled_at": "soon"}']))
def test_a_damaged_last_sample_is_ignored_with_a_warning(workspace, log, junk):
    touch(workspace.path, "data/last_coherence.json")
    workspace.last_sample.write_bytes(junk)
    assert "last_coherence.json is damaged and ignored" in log().warnings[0]
    assert read_last_sample(workspace).sampled_at == NOW


@given(junk=st.binary() | st.sampled_from([b"[]", b'{"version": 1}', b'{"version": 2}']))
def test_a_queue_file_that_cannot_be_read_is_reported_and_left(folders, workspace, junk):
    touch(folders.data, "pulses/waiting/1.json")
    (folders.data / "pulses/waiting/1.json").write_bytes(junk)
    assert "1.json" in find_pulses(workspace, NOW, 0)[1][0]
    assert (folders.data / "pulses/waiting/1.json").read_bytes() == junk


@pytest.mark.parametrize("field", ["strength", "sampled_at", "offset"])
def test_a_queue_file_with_a_damaged_field_costs_no_new_pulse(folders, workspace, log, field):
    log("one")
    [landed] = folders.data.glob("pulses/landed/*.json")
    damaged = re.sub(rf'"{field}": [0-9.]+', f'"{field}": "x"', landed.read_text("utf-8"))
    (folders.data / "pulses/waiting/1.json").write_text(damaged, "utf-8")
    log("two")
    found, problems = find_pulses(workspace, NOW, 0)
    assert [pulse.note for pulse in found] == ["one", "two"]
    assert "1.json" in problems[0]


def test_copy_today_takes_the_local_day(workspace, berlin):
    midnight = time.mktime((2026, 3, 2, 0, 0, 0, 0, 0, -1))
    write_journal(workspace.path, entry(midnight - 60, "late") + entry(midnight + 60, "early") + entry(NOW))
    assert pulses_of_day_as_text(workspace, NOW) == "00:01  early\n10:41  no note\n"
