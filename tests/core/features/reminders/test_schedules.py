import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from types import SimpleNamespace

import pytest

from tidelamp.core.errors import InputError
from tidelamp.core.features.reminders.feature import Reminders
from tidelamp.core.features.reminders.schedules import Schedule, ScheduleFolder
from tidelamp.core.formats.times import DAY, HOUR, iso_utc
from tidelamp.core.store.settings import Settings

NEW_YORK = "EST5EDT,M3.2.0,M11.1.0"


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture
def folder(folders):
    return ScheduleFolder(folders, Settings())


def add(folder, cron, now):
    folder.add(Schedule("tea", cron, "Drink"), now)
    os.utime(folder.file("tea"), (now, now))


@pytest.fixture
def scheduler(folders):
    return started(folders)


def started(folders):
    """The feature alone, as in a tray."""
    storage = SimpleNamespace(awaited=False)
    return Reminders(SimpleNamespace(folders=folders, storage=storage, is_tray=True))


def restarted(scheduler, folders, store):
    scheduler.save(store)
    (fresh := started(folders)).restore(store, {})
    return fresh


def take_due(scheduler, now):
    noticed = []
    scheduler.context.notice = noticed.append
    scheduler.update(SimpleNamespace(snapshot=SimpleNamespace(now=now, settings=Settings())))
    return noticed


def fired(scheduler, times):
    return [iso_utc(now)[5:16] for now in times if take_due(scheduler, now)]


@pytest.mark.parametrize(
    ("cron", "start", "hours", "expected"),
    [
        ("0 9 * * *", "2026-03-07T00:00Z", 48, ["03-07T14:00", "03-08T13:00"]),
        ("30 2 * * *", "2026-03-08T00:00Z", 48, ["03-08T07:00", "03-09T06:30"]),  # 02:30 does not exist
        ("30 1 * * *", "2026-11-01T00:00Z", 48, ["11-01T05:30", "11-02T06:30"]),  # 01:30 comes twice
        ("30 1 * * *", "2026-11-01T06:10Z", 25, ["11-02T06:30"]),
        ("@hourly", "2026-11-01T04:10Z", 3, ["11-01T05:00", "11-01T06:00", "11-01T07:00"]),
    ],
)
def test_local_time_across_daylight_saving(scheduler, folder, time_zone, cron, start, hours, expected):
    time_zone(NEW_YORK)
    add(folder, cron, at(start))
    assert fired(scheduler, range(int(at(start)), int(at(start)) + hours * HOUR, 600)) == expected


@pytest.mark.parametrize(("day", "expected"), [("01-15", "09:00"), ("07-15", "08:00")])
def test_local_time_where_winter_time_is_the_exception(scheduler, folder, time_zone, day, expected):
    time_zone("IST-1GMT0,M10.5.0,M3.5.0/1")  # Ireland
    start = int(at(f"2026-{day}T00:00Z"))
    add(folder, "0 9 * * *", start)
    assert fired(scheduler, range(start, start + DAY, HOUR)) == [f"{day}T{expected}"]


@pytest.mark.parametrize("restarts", [False, True])
def test_one_added_after_the_clock_was_put_back_some_hours_fires_on_time(
    scheduler, folders, store, folder, time_zone, restarts
):
    time_zone("UTC0")
    start = at("2026-06-01T08:00Z")
    take_due(scheduler, start + 5 * HOUR)
    add(folder, "0 9 * * *", start)
    if restarts:
        scheduler = restarted(scheduler, folders, store)
    assert fired(scheduler, [start, start + HOUR]) == ["06-01T09:00"]


def test_a_clock_that_was_half_a_day_ahead_silences_none_once_it_is_right(scheduler, folder, time_zone):
    time_zone("UTC0")
    start = at("2026-06-01T08:30Z")
    add(folder, "@hourly", start)
    take_due(scheduler, start + 12 * HOUR)
    assert fired(scheduler, [start, start + HOUR]) == ["06-01T09:30"]


def test_a_change_of_time_zone_moves_the_next_one(scheduler, folder, time_zone):
    time_zone("UTC0")
    start = at("2026-06-01T00:00Z")
    add(folder, "0 9 * * *", start)
    take_due(scheduler, start)
    time_zone(NEW_YORK)
    assert fired(scheduler, range(int(start), int(start) + DAY, HOUR)) == ["06-01T13:00"]


def test_one_missed_in_sleep_fires_though_the_zone_has_changed(scheduler, folder, time_zone):
    time_zone("UTC0")
    start = at("2026-06-01T00:00Z")
    add(folder, "0 9 * * *", start)
    take_due(scheduler, start)
    time_zone(NEW_YORK)
    assert fired(scheduler, [start + 15 * HOUR, start + 16 * HOUR]) == ["06-01T15:00"]


def test_an_edit_owes_nothing_for_the_past(scheduler, folder, time_zone):
    time_zone("UTC0")
    start = at("2026-06-01T00:00Z")
    add(folder, "0 23 * * *", start)
    take_due(scheduler, start)
    folder.remove("tea")
    add(folder, "0 9 * * *", start + 10 * HOUR)
    assert fired(scheduler, [start + 11 * HOUR, start + 33 * HOUR]) == ["06-02T09:00"]


def test_those_missed_in_sleep_or_while_off_fire_once_and_a_step_back_repeats_none(
    scheduler, folders, store, folder
):
    start = at("2026-06-01T00:00:10Z")
    add(folder, "* * * * *", start)
    woke = start + 9 * HOUR
    assert len(fired(scheduler, [start, woke, woke + 1, woke - HOUR, woke])) == 1
    scheduler = restarted(scheduler, folders, store)
    assert len(fired(scheduler, [woke + 5, woke + DAY, woke + DAY + 1])) == 1


def test_a_trigger_fires_once_and_is_consumed(scheduler, folder):
    now = time.time()
    add(folder, "0 0 29 2 *", now)
    folder.trigger("tea")
    (folder.path / ".trigger-nobody").touch()
    assert len(fired(scheduler, [now, now])) == 1
    assert folder.listing() == ["tea.toml"]


def test_a_damaged_file_is_named_and_the_others_still_fire(scheduler, folder):
    now = time.time()
    add(folder, "* * * * *", now)
    folder.file("torn").write_text('cron = "* * *')
    assert len(fired(scheduler, [now, now + 60])) == 1
    assert "torn.toml" in scheduler.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(folder, encoding):
    folder.path.mkdir(parents=True)
    folder.file("tea").write_bytes('Cron\xa0=\xa0"0 9 * * mon"\r\n\r\nTEXT = "Café"'.encode(encoding))
    assert folder.read("tea", time.time()) == Schedule("tea", "0 9 * * mon", "Café")


@pytest.mark.parametrize(
    ("schedule", "complaint"),
    [
        (Schedule("../up", "* * * * *", "x"), "cannot name"),
        (Schedule("x", "61 * * * *", "x"), "bad minute"),
        (Schedule("x", "* * * * * *", "x"), "five fields"),
        (Schedule("x", "0 0 31 2 *", "x"), "day"),
        (Schedule("x", "* * * * *", "x" * 4001), "4,000"),
        (Schedule("TEA", "* * * * *", "x"), "exists"),
    ],
    ids=range(6),
)
def test_what_cannot_be_a_reminder_is_refused(folder, schedule, complaint):
    add(folder, "* * * * *", time.time())
    with pytest.raises(InputError, match=complaint):
        folder.add(schedule, time.time())
    assert folder.listing() == ["tea.toml"]


def test_a_store_that_is_read_late_need_not_know_every_reminder(scheduler, folders, store, folder, time_zone):
    """As when it was locked or unreadable at start-up, and the reminder is newer than its last save."""
    time_zone("UTC0")
    start = at("2026-03-02T08:00Z")
    add(folder, "0 9 * * *", start)
    assert fired(scheduler, [start]) == []
    started(folders).save(store)
    scheduler.restore(store, {})
    assert fired(scheduler, [start + 60, start + HOUR, start + 2 * HOUR]) == ["03-02T09:00"]


def test_reminders_added_at_once_are_all_kept_and_one_name_is_given_once(folder):
    def add_named(number):
        with suppress(InputError):
            folder.add(Schedule("tea" if number % 2 else "TEA", "@daily", "Drink"), now)
            return True

    now = time.time()
    with ThreadPoolExecutor(8) as pool:
        names = list(pool.map(lambda number: folder.add_once(now + HOUR, str(number), now), range(24)))
        assert list(pool.map(add_named, range(8))).count(True) == 1
    assert [folder.read(name, now).text for name in names] == [str(number) for number in range(24)]


def test_it_goes_on_from_the_times_that_a_release_stored_for_each_reminder(
    scheduler, store, folder, time_zone
):
    time_zone("UTC0")
    start = at("2026-03-02T08:00Z")
    add(folder, "0 9 * * *", start)
    store.save_state("scheduler", {"tea": start + 2 * HOUR, ".left": {}})
    scheduler.restore(store, {})
    assert fired(scheduler, [start + 3 * HOUR, start + 25 * HOUR]) == ["03-03T09:00"]


def test_the_look_between_ticks_follows_the_folder_that_the_settings_name(scheduler, tmp_path):
    [watch], chosen = scheduler.sensors(), tmp_path / "chosen"
    settings = Settings({"schedules.folder": str(chosen)})
    scheduler.update(SimpleNamespace(snapshot=SimpleNamespace(settings=settings, now=time.time())))
    before = watch.change_key()
    chosen.mkdir()
    assert watch.change_key() != before
