"""An export never replaces an earlier one with less."""

import time

import pytest

from support.made_up_history import live
from tidelamp.core.errors import InputError
from tidelamp.core.features.history.export import export
from tidelamp.core.features.history.retention import battery_thinned_until, thin_history
from tidelamp.core.features.history.tables import Journals, all_tables

NOW = int(time.mktime((2026, 3, 2, 23, 30, 0, 0, 0, -1)))
PLACES = {"all.csv": "csv", "tables": "csv", "all.json": "json", "all.duckdb": "duckdb"}
ODD_PULSE = '## 2020-03-02T10:41:07Z — =1;-2 it\'s "naïve", 灯\n'


@pytest.fixture
def journal(folders, home):
    live(folders, home, days=4, now=NOW, calls_a_day=10)
    path = home / "orbit/memory/pulse_log.md"
    path.write_bytes(path.read_bytes() + ODD_PULSE.encode() * 2)
    return path


@pytest.fixture(params=PLACES)
def back_up(request, journal, folders, store, tmp_path):
    def back_up(without=None, force=False):
        with all_tables(store, Journals(folders)) as tables:
            chosen = [table for table in tables if table.name != without]
            form, until = PLACES[request.param], battery_thinned_until(store)
            export(chosen, form, tmp_path / request.param, force=force, thinned_until=until)

    back_up()
    return back_up


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_new_rows_and_the_usual_thinning_need_no_force(back_up, store, journal, tmp_path):
    before, counts = (
        contents(tmp_path),
        "SELECT count(*) FROM battery_samples UNION ALL SELECT count(*) FROM activity",
    )
    rows = store.query(counts)
    thin_history(store, NOW, 2)
    assert all(now < earlier for now, earlier in zip(store.query(counts), rows, strict=True))
    journal.write_bytes(journal.read_bytes() + b"## 2026-03-03T00:00:00Z\n")
    back_up()
    assert contents(tmp_path) != before


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("battery_samples", "DELETE FROM {0} WHERE time = (SELECT time FROM {0} LIMIT 1 OFFSET 5)"),
        ("activity", "UPDATE {0} SET time = time + 9e6"),
        ("work_days", "DELETE FROM {0} WHERE day = (SELECT min(day) FROM {0})"),
        ("coherence_samples", "DELETE FROM {0}"),
    ],
)
def test_lost_rows_spare_the_whole_backup(back_up, store, tmp_path, table, change):
    before = contents(tmp_path)
    store.query(change.format(table))
    with pytest.raises(InputError, match=f"rows of {table} that"):
        back_up()
    assert contents(tmp_path) == before


def test_more_pulses_do_not_make_up_for_a_lost_one(back_up, journal):
    others = b"## 2026-03-03T00:00:00Z\n" * 9
    journal.write_bytes(journal.read_bytes().removesuffix(ODD_PULSE.encode()) + others)
    with pytest.raises(InputError, match="rows of pulses that"):
        back_up()
    back_up(force=True)
    back_up()


def test_fewer_tables_take_nothing_away(back_up, tmp_path):
    before = contents(tmp_path)
    if (tmp_path / "tables").exists():
        back_up(without="work_days")
    else:
        with pytest.raises(InputError, match="--force"):
            back_up(without="work_days")
    assert contents(tmp_path) == before


def test_an_export_that_cannot_be_read_back_is_left(user, home):
    command = ("export", "--format", "json", "--out", "all.json")
    user.run("pulse", "kept")
    user.run(*command)
    on_one_line = (home / "all.json").read_text("utf-8").replace("\n", "")
    (home / "all.json").write_text(on_one_line, "utf-8")
    assert "changed or damaged" in user.run(*command, expect=2).stderr
    assert (home / "all.json").read_text("utf-8") == on_one_line
