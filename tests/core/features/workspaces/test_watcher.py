import threading

import pytest

from support.journals import NOW, entry, look_at_journals, snapshot, touch, write_journal
from tidelamp.core.activity.kinds import Activity, Kind, Work
from tidelamp.core.features.journal import watcher as watcher_module
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.journal.watcher import JournalWatcher
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.features.workspaces.watcher import WorkspaceWatcher, _Watched
from tidelamp.core.formats.times import DAY, HOUR, MINUTE
from tidelamp.core.store.settings import Settings


class Tray:
    """Polls as the tray does: once, and again when a scan has ended."""

    def __init__(self, folders):
        self.scans = []
        self.journals = JournalWatcher(folders)
        self.watcher = WorkspaceWatcher(folders, lambda: self.scans.append(True))

    def views(self, now, on_battery=False):
        self.watcher.poll(now, on_battery=on_battery)
        for thread in threading.enumerate():
            if thread.name == "scan":
                thread.join()
        self.state = self.watcher.poll(now, on_battery=on_battery)
        return self.journals.poll(self.state, now, Settings())


@pytest.fixture
def tray(folders):
    return Tray(folders)


def test_a_week_of_watching_takes_recency_to_0_and_writes_nothing(workspace, tray):
    touch(workspace.path, "work.py", at=NOW)
    log_pulse(workspace, "leaving", Settings(), NOW)
    before = snapshot(workspace.path)
    readings = [tray.views(NOW + hour * HOUR)[0].reading for hour in range(169)]
    assert [readings[hour].recency for hour in (0, 84, 168)] == [1, 0.5, 0]
    assert [readings[hour].energy_24h for hour in (0, 23, 25)] == [1, 1, 0]
    assert snapshot(workspace.path) == before
    assert tray.state.scan_of(workspace).last_change_at == NOW
    assert tray.watcher.take_changes() == []


def test_the_default_workspace_has_a_reading_at_once_and_is_never_scanned(tray):
    [view] = tray.views(NOW)
    assert (view.active, view.reading.label, view.last_pulse_at, tray.scans) == (True, "DORMANT", None, [])


@pytest.mark.parametrize(("on_battery", "scans"), [(False, 12), (True, 2)])
def test_scans_in_an_hour(workspace, tray, on_battery, scans):
    for minute in range(60):
        tray.views(NOW + minute * MINUTE, on_battery)
    assert len(tray.scans) == scans


def test_a_pulse_shows_at_once_and_brings_a_scan(workspace, tray):
    tray.views(NOW)
    touch(workspace.path, "new.py", at=NOW + 1)
    log_pulse(workspace, "hello", Settings(), NOW + MINUTE, tray.state.scan_of(workspace))
    [view] = tray.views(NOW + MINUTE)
    assert ([pulse.note for pulse in view.recent_pulses], view.scan.file_count) == (["hello"], 1)
    assert tray.watcher.take_changes() == [
        Activity(NOW + MINUTE, Kind.FILE, "added", "orbit", work=Work.GENERATIVE)
    ]
    assert tray.watcher.take_changes() == []


def test_an_unchanged_journal_is_not_read_again_until_its_future_entry_is_due(monkeypatch, workspace, tray):
    write_journal(workspace.path, entry(NOW + HOUR))
    assert "in the future" in tray.views(NOW)[0].problems[0]
    with monkeypatch.context() as patch:
        patch.delattr(watcher_module, "read_records")
        assert tray.views(NOW + 30 * MINUTE)[0].last_pulse_at is None
    [view] = tray.views(NOW + HOUR)
    assert (view.last_pulse_at, view.problems) == (NOW + HOUR, ())
    assert tray.views(NOW)[0].last_pulse_at is None  # the clock stepped back


def test_a_missing_folder_is_unknown_and_recovers_with_its_kept_pulse(workspace, tray):
    touch(workspace.path, "work.py")
    tray.views(NOW)
    away = workspace.path.rename(workspace.path.with_name("away"))
    log_pulse(workspace, "meanwhile", Settings(), NOW + HOUR)
    [view] = tray.views(NOW + HOUR)
    assert (view.available, view.reading, view.recent_pulses[0].note) == (False, None, "meanwhile")
    assert "missing or not mounted" in view.problems[0]

    away.rename(workspace.path)
    [view] = tray.views(NOW + HOUR)
    assert (view.reading.recency, view.problems, len(view.recent_pulses)) == (1, (), 1)
    assert "meanwhile" in workspace.journal.read_text("utf-8")
    assert tray.watcher.take_changes() == []


def test_a_journal_that_cannot_be_read_is_not_said_to_have_no_pulse(workspace, sim):
    def answer():
        sim.settle()
        return next(row.label for row in sim.view().menu if row.key == "workspace")

    assert answer().endswith("no pulse yet")
    workspace.journal.mkdir(parents=True)
    assert "last pulse unknown" in answer()


def test_it_follows_the_list_of_workspaces(folders, workspace, tray, tmp_path):
    tray.views(NOW)
    touch(tmp_path, "comet/x", at=NOW)
    Workspaces(folders).add(tmp_path / "comet")
    shown = [(view.workspace.name, view.active, view.reading.energy_24h) for view in tray.views(NOW)]
    assert shown == [("orbit", False, 0), ("comet", True, 1)]
    Workspaces(folders).remove("comet")
    assert [view.active for view in tray.views(NOW)] == [True]


@pytest.mark.parametrize("cpu_seconds", [0.5, 5])
@pytest.mark.parametrize("pulsing", [False, True])
def test_five_large_workspaces_cost_under_a_two_thousandth_of_a_core_on_battery(
    workspace, cpu_seconds, pulsing
):
    spent = 0
    for active in (True, False, False, False, False):
        account = _Watched(workspace, 0)
        account.wanted_early = pulsing
        for now in range(0, 7 * DAY, 5 * MINUTE):
            if account.is_due(now, on_battery=True, active=active, inactive_count=4):
                account.scanned_at, account.cpu_seconds = now, cpu_seconds
                spent += cpu_seconds
    assert 0.0002 < spent / (7 * DAY) < 0.0005


def test_a_look_with_no_tray_is_fresh_and_leaves_nothing_behind(folders, workspace):
    touch(workspace.path, "old", at=NOW - 2 * DAY)
    assert look_at_journals(folders, NOW)[0].reading.energy_24h == 0
    touch(workspace.path, "new", at=NOW)
    before, threads = snapshot(workspace.path), threading.active_count()
    assert look_at_journals(folders, NOW)[0].reading.energy_24h == 0.5
    assert (snapshot(workspace.path), threading.active_count()) == (before, threads)
