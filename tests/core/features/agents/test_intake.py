import json
import math
import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.needs import posix_only
from support.waiting import wait_for
from tidelamp.core.activity import spool as spool_files
from tidelamp.core.activity.kinds import Activity, Kind, Outcome, Work
from tidelamp.core.activity.spool import Spool, has_waiting, record
from tidelamp.core.agents.events import EventKind
from tidelamp.core.agents.reports import AgentEvent
from tidelamp.core.features.agents import intake
from tidelamp.core.features.agents.intake import activities_after, drain
from tidelamp.core.features.cycle.ledger import append_group
from tidelamp.core.features.history.retention import drop_older
from tidelamp.core.formats.times import DAY, local_day
from tidelamp.core.store.database import Store, StoreError
from tidelamp.core.system.folders import Folders
from tidelamp.core.system.locks import FileLock

NOW = 1_800_000_000.0
HEX = "#00C175"


def pulse(name="pulse"):
    return Activity(NOW, Kind.PULSE, name, "orbit")


def stored(store):
    return [activity for _, activity in activities_after(store, 0)]


def report(folders, what, tool="Bash", when=NOW, session="s1"):
    record(folders, AgentEvent(when, "codex", session, what, "orbit", tool))


def test_what_is_recorded_is_stored_once(folders, store):
    files = Activity(NOW, Kind.FILE, "added", "größe 🌊", work=Work.GENERATIVE, amount=40)
    assert not has_waiting(folders)
    record(folders, pulse())
    record(folders, files)
    assert has_waiting(folders)
    drain(folders, store, NOW, HEX)
    drain(folders, store, NOW, HEX)
    assert not has_waiting(folders)
    assert stored(store) == [pulse(), files]
    assert activities_after(store, 1) == activities_after(store, 0, 1) == [(2, files)]
    assert activities_after(store, 0, 5) == activities_after(store, 0)


def test_work_is_counted_by_local_day(folders, store):
    record(folders, Activity(NOW - DAY, Kind.FILE, "added", work=Work.GENERATIVE, amount=40))
    record(folders, Activity(NOW, Kind.COMMIT, "commit", work=Work.GENERATIVE))
    for tool in ("apply_patch", "Grep", "mcp__files__read_file", "Bash"):
        report(folders, EventKind.CALL_SUCCEEDED, tool)
    report(folders, EventKind.CALL_FAILED, "Edit")
    drain(folders, store, NOW, HEX)
    assert store.query("SELECT * FROM work_days ORDER BY day") == [
        (local_day(NOW - DAY), 1, 0, 0, 0, 0),
        (local_day(NOW), 2, 2, 5, 1, 1),
    ]
    assert store.query("SELECT DISTINCT source, gay_color FROM intake_log") == [("codex", HEX)]


def test_a_name_cannot_forge_a_line(folders, store):
    record(folders, pulse("a\t.\nactivity\t1\tcommit\ud800" + "x" * 5000))
    drain(folders, store, NOW, HEX)
    [activity] = stored(store)
    assert activity.name.startswith("a . activity 1 commit x")
    assert len(activity.name) == spool_files.MAX_NAME_CHARACTERS


def test_a_torn_line_costs_only_itself(folders, store):
    record(folders, pulse("before"))
    record(folders, pulse("torn")._replace(amount=123))
    spool = folders.data / "spool" / "open"
    spool.write_bytes(spool.read_bytes()[:-3])
    record(folders, pulse("after"))
    drain(folders, store, NOW, HEX)
    assert [activity.name for activity in stored(store)] == ["before", "after"]


def test_an_amount_that_the_store_cannot_hold_costs_only_its_own_line(folders, store):
    record(folders, pulse("huge")._replace(amount=2**63))
    record(folders, pulse())
    drain(folders, store, NOW, HEX)
    assert stored(store) == [pulse()]


def test_a_locked_database_loses_nothing(folders):
    record(folders, pulse())
    with Store(folders.database, patience_seconds=0.05) as store:
        with closing(sqlite3.connect(folders.database, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            with pytest.raises(StoreError, match="locked"):
                drain(folders, store, NOW, HEX)
        drain(folders, store, NOW, HEX)
        assert stored(store) == [pulse()]


def test_a_writer_goes_round_a_lock_that_is_never_released(folders, store, monkeypatch):
    monkeypatch.setattr(spool_files, "_LOCK_PATIENCE_SECONDS", 0.01)
    with FileLock(folders.data / "spool.lock"):
        record(folders, pulse())
        drain(folders, store, NOW, HEX)
    assert stored(store) == [pulse()]


def test_recording_where_nothing_can_be_written_does_not_raise(tmp_path):
    (tmp_path / "data").write_text("a file in the folder's place")
    folders = Folders.under(tmp_path)
    record(folders, pulse())
    assert not has_waiting(folders)


def test_a_spool_that_nobody_drains_keeps_the_newest_and_counts_the_rest(folders, store, monkeypatch):
    monkeypatch.setattr(spool_files, "SEAL_AT_BYTES", 1000)
    monkeypatch.setattr(spool_files, "MAX_SPOOL_BYTES", 5000)
    for number in range(400):
        record(folders, pulse(str(number)))
    assert sum(file.stat().st_size for file in (folders.data / "spool").iterdir()) <= 6000
    drain(folders, store, NOW, HEX)
    assert [int(activity.name) for activity in stored(store)] == list(
        range(Spool(folders.data).dropped(), 400)
    )


def test_an_entry_from_the_future_is_dated_now(folders, store):
    record(folders, pulse()._replace(time=1e300))
    drain(folders, store, NOW, HEX)
    assert stored(store) == [pulse()]


def test_the_spool_keeps_its_order_when_the_clock_is_set_back(folders, store, monkeypatch):
    for name, days in (("first", 900), ("second", 0), ("third", -900)):
        monkeypatch.setattr(time, "time_ns", lambda days=days: int(NOW + days * DAY) * 10**9)
        record(folders, pulse(name))
        Spool(folders.data).seal()
    drain(folders, store, NOW, HEX)
    assert [activity.name for activity in stored(store)] == ["first", "second", "third"]


@posix_only
def test_the_spool_is_private(folders):
    record(folders, pulse())
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (folders.data, *folders.data.rglob("*"))}
    assert modes == {0o700, 0o600}


def test_the_ledger_refuses_an_unbalanced_group_and_its_clock_outlives_pruning(store):
    with pytest.raises(ValueError, match="balance"):
        append_group(store, NOW, "cycle", HEX, (1, 1, 0))
    append_group(store, NOW, "cycle", HEX, (1, 1, 0, 1))
    drop_older(store, "intake_log", NOW + 1, math.inf)
    append_group(store, NOW + 2, "cycle", HEX, (1, 1, 1))
    assert store.query("SELECT logical_clock, group_id FROM intake_log") == [(5, 5), (6, 5), (7, 5)]


class Killed(BaseException):
    pass


ENDINGS = (EventKind.CALL_SUCCEEDED, EventKind.CALL_FAILED, EventKind.CALL_INTERRUPTED)
EVENTS = (
    *ENDINGS,
    EventKind.CALL_BEGAN,
    EventKind.PROMPTED,
    EventKind.TURN_ENDED,
    EventKind.TURN_INTERRUPTED,
    EventKind.ASKED,
)
KILL_POINTS = {"before commit": (intake, "save_sessions"), "after commit": (Spool, "remove")}


@given(
    st.lists(st.sampled_from([*EVENTS, *KILL_POINTS, "drain", "prune", "cycle"]), min_size=10, max_size=50)
)
def test_trits_are_conserved_through_interrupts_kills_and_pruning(steps):
    with tempfile.TemporaryDirectory() as root, Store(None) as store, Store(None) as unharmed:
        folders, twin = Folders.under(Path(root)), Folders.under(Path(root, "twin"))
        for number, step in enumerate(steps):
            now = NOW + number
            if step in EVENTS:
                for each in (folders, twin):
                    report(each, step, when=now, session=str(number % 2))
            elif step in KILL_POINTS:
                with mock.patch.object(*KILL_POINTS[step], side_effect=Killed), suppress(Killed):
                    drain(folders, store, now, HEX)
            elif step == "drain":
                drain(folders, store, now, HEX)
            elif step == "prune":
                drop_older(store, "intake_log", now - 5, math.inf)
            else:
                append_group(store, now, "cycle", HEX, (1, 0, 1, 1))
            groups = store.query("SELECT SUM(gf3_trit) % 3, COUNT(*) FROM intake_log GROUP BY group_id")
            assert set(groups) <= {(0, 3), (0, 4)}
        drain(folders, store, now, HEX)
        drain(twin, unharmed, now, HEX)
        assert stored(store) == stored(unharmed)
        assert store.query("SELECT * FROM work_days") == unharmed.query("SELECT * FROM work_days")


WORDS = st.sampled_from(
    [*EVENTS, "event", "usage", "activity", "tool", "ok", "neither", "1", "-1", "nan", ""]
)
OLD_LINES = st.lists(WORDS | st.text(max_size=5), min_size=1, max_size=10).map(
    lambda each: "\t".join([*each, "."])
)
CHANGES = st.dictionaries(
    st.sampled_from(AgentEvent._fields), WORDS | st.none() | st.integers() | st.floats()
)
EVENT = {"type": "AgentEvent", "time": NOW, "agent": "codex", "session": "s1", "what": "asked"}


@given(
    st.lists(OLD_LINES | CHANGES.map(lambda changes: json.dumps(EVENT | changes)), max_size=4), st.binary()
)
def test_junk_in_the_spool_is_passed_over(lines, junk):
    with tempfile.TemporaryDirectory() as root, Store(None) as store:
        folders = Folders.under(Path(root))
        (folders.data / "spool").mkdir(parents=True)
        (folders.data / "spool" / "open").write_bytes("\n".join(lines).encode() + junk)
        record(folders, pulse())
        drain(folders, store, NOW, HEX)
        assert stored(store)[-1] == pulse()


WRITER = """
import sys
from tidelamp.core.activity.kinds import Activity, Kind
from tidelamp.core.activity.spool import record
from tidelamp.core.system.folders import Folders
import time
for number in range(150):
    record(Folders.for_user(), Activity(time.time(), Kind.TOOL, f"{sys.argv[1]}-{number}"))
    time.sleep(0.005)
"""
DRAINER = """
import time
from tidelamp.core.features.agents.intake import drain
from tidelamp.core.system.folders import Folders
from tidelamp.core.store.database import Store
folders = Folders.for_user()
store = Store(folders.database)
print(flush=True)
while True:
    drain(folders, store, time.time(), "#000000")
    time.sleep(0.001)
"""


def test_many_writers_and_drainers_that_are_killed_lose_and_double_nothing(folders, store):
    def start(script, *arguments):
        return subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE)

    writers = [start(WRITER, str(number)) for number in range(6)]
    wait_for(lambda: has_waiting(folders))
    while True:
        with start(DRAINER) as first, start(DRAINER) as second:
            first.stdout.readline()
            second.stdout.readline()
            time.sleep(0.05)
            assert first.poll() is second.poll() is None
            first.kill()
            second.kill()
        if all(writer.poll() is not None for writer in writers):
            break
    assert [writer.communicate()[0] for writer in writers] == [b""] * 6
    drain(folders, store, time.time(), HEX)
    expected = [f"{writer}-{number}" for writer in range(6) for number in range(150)]
    assert sorted(activity.name for activity in stored(store)) == sorted(expected)
    assert {activity.outcome for activity in stored(store)} == {Outcome.OK}
    assert store.query("SELECT COUNT(*), SUM(gf3_trit) FROM intake_log") == [(2700, 0)]
    assert os.listdir(folders.data / "spool") == []
