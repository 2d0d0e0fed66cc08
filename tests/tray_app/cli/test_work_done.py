"""A command does only the work for what it shows, and gives the same answer as with all of it."""

import shutil
import subprocess
import sys
import time
from datetime import datetime
from unittest.mock import Mock

import pytest

from support.agents import payload
from support.git import Repository
from support.headless import running_tray
from support.journals import NOW, entry, touch, write_journal
from support.waiting import wait_for
from tidelamp.core.beliefs.moment import Moment, Timekeeper
from tidelamp.core.features.battery.feature import Battery
from tidelamp.core.features.battery.history import record_samples
from tidelamp.core.features.battery.reading import BatteryReading, Sample, State
from tidelamp.core.features.journal import entries, listing
from tidelamp.core.features.journal.records import read_records
from tidelamp.core.features.power.goal import UNTIL_KEY
from tidelamp.core.features.workspaces import scan
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY, HOUR, MINUTE
from tidelamp.tray_app.service.live import current_report

LINE = "status --format line"
WATCHED = """import atexit, sys
work = set()
sys.addaudithook(lambda event, given: event in ("open", "os.scandir") and work.add(str(given[0])))
atexit.register(lambda: print(*work, *sys.modules, sep="\\n"))
from tidelamp.tray_app.entry import main
main()"""


def work_of(command):
    """The files and folders that a command opened, and the modules that it loaded."""
    program = [sys.executable, "-c", WATCHED, *command.split()]
    printed = subprocess.run(program, capture_output=True, text=True, check=True).stdout
    return set(printed.replace("\\", "/").splitlines())


@pytest.fixture
def projects(user):
    """The first is the active one."""
    user.write_settings("[alerts]\nlow_percent = 25\n")
    for name in ("harbour", "orbit"):
        touch(user.home / name, "src/main.py")
        write_journal(user.home / name, entry(time.time() - HOUR, "a note"))
        user.run("workspace", "add", name)
    user.run("clock")  # The first command after an edit checks the settings against every feature.
    return [user.home.resolve() / name for name in ("orbit", "harbour")]


@pytest.mark.parametrize(
    ("command", "read"), [("go", 0), ("battery", 0), ("clock", 0), (LINE, 1), ("status", 2)]
)
def test_a_command_reads_only_the_projects_that_it_shows(projects, command, read):
    work = work_of(command)
    for name in ("src/", "memory/pulse_log.md"):
        assert [each for each in projects if f"{each.as_posix()}/{name}" in work] == projects[:read]


@pytest.mark.parametrize("command", ["go", "battery", "clock", LINE])
def test_a_frequent_command_loads_no_feature_or_library_that_it_does_not_need(projects, command):
    work = work_of(command)
    assert "tidelamp.core.engine.engine" in work
    unneeded = [f"tidelamp.core.features.{name}.feature" for name in ("patterns", "felt", "history", "drain")]
    assert not work & {*unneeded, "PIL", "dateutil.parser", "tidelamp.tray_app.service.controls"}


def test_with_a_tray_clock_loads_no_other_feature_to_check_the_settings(user, projects):
    with running_tray(user):
        assert "tidelamp.core.features.agents.feature" not in work_of("clock")


def test_a_mistake_is_still_found_in_settings_that_were_valid_and_belong_to_another_feature(user):
    user.write_settings("[icon]\ncolour = 'plain'\n")
    assert user.run("clock").stderr == ""
    user.write_settings("[icon]\ncolour = 'plaid'\n")
    assert "icon.colour must be" in user.run("clock", expect=2).stderr


@pytest.mark.parametrize(
    ("shown", "answer"),
    [
        ("battery power", lambda report: (report.data["battery"], report.labels("battery"))),
        ("power", lambda report: (report.data["battery"], report.data["power"]["needed"])),
        ("cycle", lambda report: (report.data["clock"], report.data["awareness"], report.labels("cycle"))),
        ("agents", lambda report: report.data["agents"]),
        ("drain", lambda report: [report.data[key] for key in ("agents", "agent_processes", "battery")]),
        ("battery journal agents", lambda report: (report.brief, report.data["coherence"])),
    ],
)
def test_a_few_features_answer_as_all_of_them_do(user, projects, store, monkeypatch, shown, answer):
    now = time.time() + MINUTE
    monkeypatch.setattr(Timekeeper, "now", lambda _: Moment(now, now, 0))
    monkeypatch.setattr(Battery, "read", lambda _: BatteryReading(True, 40, State.DISCHARGING, False))
    record_samples(store, (Sample(now - n * MINUTE, 40 + n / 2, State.DISCHARGING) for n in range(1, 90)))
    store.save_state(UNTIL_KEY, now + 9 * HOUR)
    Repository(projects[0]).commit("first")
    user.run("hook", input=payload("PermissionRequest", cwd=str(projects[0])))
    few, whole = current_report(user.folders, *shown.split()), current_report(user.folders)
    assert "may not reach" in whole.labels("battery")[0] and whole.data["agents"]
    assert answer(few) == answer(whole)


@pytest.fixture
def long_journal(folders, tmp_path):
    """Its only note is in the middle, and a late pulse stands at the top."""
    lines = [entry(NOW - n * HOUR, "a secret" * (n == 3000)) for n in range(6000, 0, -1)]
    write_journal(tmp_path, entry(NOW - MINUTE) + "".join(lines))
    return Workspaces(folders).add(tmp_path)


def test_an_unchanged_long_journal_is_parsed_only_where_it_matters(folders, long_journal, monkeypatch):
    whole = read_records(long_journal, NOW)
    monkeypatch.setattr(entries, "datetime", times := Mock(wraps=datetime))
    assert read_records(long_journal, NOW) == whole
    assert (whole.last_note.note, whole.recent[-1].time) == ("a secret", NOW - MINUTE)
    assert times.fromisoformat.call_count < 2500
    assert [b"secret" in file.read_bytes() for file in folders.data.glob("scans/*-journal.json")] == [False]


@pytest.mark.parametrize("change", ["edit", "clock", "damage"])
def test_bookmarks_never_change_what_a_journal_says(folders, long_journal, change):
    read_records(long_journal, NOW)
    now, journal = NOW - 60 * DAY * (change == "clock"), long_journal.journal
    if change == "edit":
        journal.write_bytes(
            journal.read_bytes().replace(entry(NOW - 1500 * HOUR).encode(), entry(NOW, "new").encode())
        )
    if change == "damage":
        next(folders.data.glob("scans/*-journal.json")).write_text("[1")
    with_bookmarks = read_records(long_journal, now)
    shutil.rmtree(folders.data / "scans")
    assert with_bookmarks == read_records(long_journal, now)


def test_listing_recent_pulses_parses_no_older_ones(long_journal, monkeypatch):
    monkeypatch.setattr(entries, "parse_pulse", parse := Mock(wraps=entries.parse_pulse))
    found, _ = listing.find_pulses(long_journal, NOW, since=NOW - 2 * HOUR)
    assert len(list(found)) == parse.call_count == 3


def test_a_scan_that_ran_out_of_time_is_tried_again_only_after_an_hour(folders, tmp_path, monkeypatch):
    workspace, whole = Workspaces(folders).add(tmp_path), scan.Scan(NOW, file_count=900_000, seconds=5)
    scan.save_scan(workspace, whole)
    monkeypatch.setattr(scan, "scan_workspace", walk := Mock(return_value=scan.Scan(NOW, hurried=True)))
    for hours, walks in ((2, 1), (2.5, 1), (3.1, 2)):
        assert scan.quick_scan(workspace, NOW + hours * HOUR).file_count == whole.file_count
        assert walk.call_count == walks


@pytest.mark.parametrize(("hours", "has_word"), [(2, True), (25, False)])
def test_a_prompt_leaves_the_scan_of_a_large_project_to_another_process(user, projects, hours, has_word):
    orbit = Workspaces(user.folders).active()
    scan.save_scan(orbit, scan.Scan(time.time() - hours * HOUR, file_count=50_000, seconds=1))
    work = work_of(LINE)
    assert f"{orbit.path}/src/" not in work
    assert any(line.endswith(("Stirring", "Coherent")) for line in work) == has_word
    wait_for(lambda: scan.load_scan(orbit).file_count == 1)


@pytest.fixture
def renew(monkeypatch):
    monkeypatch.setattr(scan, "_renew_scans", renew := Mock())
    return renew


def test_a_prompt_starts_no_scan_within_an_hour_of_a_slow_one(folders, tmp_path, renew):
    workspace = Workspaces(folders).add(tmp_path)
    scan.save_scan(workspace, saved := scan.Scan(NOW, file_count=50_000, seconds=1))
    assert scan.prompt_scan(workspace, NOW + 59 * MINUTE) == saved
    renew.assert_not_called()


def test_a_prompt_neither_shows_nor_saves_a_scan_that_it_cut_short(folders, tmp_path, monkeypatch, renew):
    workspace = Workspaces(folders).add(tmp_path)
    monkeypatch.setattr(scan, "scan_workspace", Mock(return_value=scan.Scan(NOW, 500, hurried=True)))
    assert scan.prompt_scan(workspace, NOW) is None
    assert (scan.load_scan(workspace), renew.call_count) == (None, 1)


@pytest.mark.parametrize("in_git", [False, True])
def test_a_first_prompt_in_a_large_project_reads_few_files_and_no_journal(
    folders, long_journal, monkeypatch, renew, in_git
):
    touch(long_journal.path, *(f"part{n % 10}/file{n}" for n in range(300)))
    if in_git:
        Repository(long_journal.path).git("add", ".")
    monkeypatch.setattr(scan, "_MANY_FILES", 50)
    monkeypatch.setattr(scan, "Batch", batches := Mock(wraps=scan.Batch))
    monkeypatch.setattr(entries, "datetime", times := Mock(wraps=datetime))
    assert not {"Dormant", "Stirring", "Coherent", "Resonant"} & {*current_report(folders, "journal").brief}
    assert batches.call_count <= (0 if in_git else 4)
    assert (times.fromisoformat.call_count, renew.call_count) == (0, 1)
