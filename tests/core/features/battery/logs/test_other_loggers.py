import time

import pytest

from tidelamp.core.features.battery.logs.rows import read_log

TIME = 1773481200  # 2026-03-14T09:40:00Z


@pytest.fixture(autouse=True)
def in_utc(time_zone):
    time_zone("UTC0")


def read(folder, text):
    (folder / "log").write_text(text, encoding="utf-8")
    return [row.sample for row in read_log(folder / "log")]


def rows(*cells, minutes=5):
    return "".join(f"{TIME + 60 * minutes * n},{cell}\n" for n, cell in enumerate(cells))


def ioreg(minute, charge, *more):
    lines = ('"MaxCapacity" = 5000', f'"CurrentCapacity" = {charge}', *more)
    return f"Sat Mar 14 02:{minute}:00 PDT 2026\n" + "".join(f"    | |     {line}\n" for line in lines)


LEGACY = '"LegacyBatteryInfo" = {"Amperage"=18446744073709550616,"Flags"=4,"Voltage"=11400}'
UPOWER = "native-path: BAT0 state: discharging energy-full: 50 Wh energy-rate: 7,5 W percentage: {}%\n|\n"
LOGS = {
    "a flag": "date,percentage,charging\n2026-03-14 10:40:00 +0100,70,0\n2026-03-14 10:45:00 +0100,69,0\n",
    "a plug": "Timestamp;Battery Level (%);Plugged in\n" + rows("70;False", "69;False").replace(",", ";"),
    "the reverse": "ts,bat_pct,on_battery\n" + rows("70,yes", "69,yes"),
    "a source": "time,battery,source\n" + rows("70,Battery Power", "69,Battery Power"),
    "no state": "Battery, by date\n\ntimestamp,battery_percent\n" + rows(70, 69),
    "an unnamed state": "time,percent,mode\n" + rows("70,Discharging", "69,Discharging"),
    "fractions": "time,level,charging\n" + rows("0.7,false", "0.69,false"),
    "date and time apart": "Date,Time,%\n14/03/2026,09:40,70\n14/03/2026,09:45,69\n",
    "a spreadsheet's days": "date,level\n46095.402778,70\n46095.40625,69\n",
    "its day beside a time": "date,time,level\n46095,09:40,70\n46095,09:45,69\n",
    "an empty state": "time,percent,state\n" + rows("70,", "69,"),
    "no header and the plug in words": rows("70,Unplugged", "69,Unplugged"),
    "an empty flag": "time,percent,charging\n" + rows("70,", "69,"),
    "no header": "2026-03-14 09:40:00,70%,No\n2026-03-14 09:45:00,69%,No\n",
    "two bare columns": rows(70, 69),
    "battery-stats": f"{TIME} 70.00 1 2026/03/14 09:40:00 -\n{TIME + 300} 69.00 1 2026/03/14 09:45:00 -\n",
    "its CSV": "timestamp,status,energy_now,energy_full,charge_now,charge_full,\n"
    + rows("Discharging,,,700,1000,", "Discharging,34500000,50000000,,,"),
    "batlog": ioreg(40, 3500, LEGACY) + ioreg(45, 3450, LEGACY),
    "batlog with capacities alone": ioreg(40, 3500) + ioreg(45, 3450),
    "batlog on Linux": "".join(
        f"Sat Mar 14 09:{minute}:00 UTC 2026\n" + UPOWER.format(percent)
        for minute, percent in ((40, 70), (45, 69))
    ),
}


@pytest.mark.parametrize("text", LOGS.values(), ids=LOGS)
def test_the_same_two_readings(tmp_path, text):
    expected = [(TIME, 70, "discharging"), (TIME + 300, 69, "discharging")]
    assert [sample[:3] for sample in read(tmp_path, text)] == expected


def test_batlog_gives_power_and_health_and_a_cut_entry_is_damaged(tmp_path):
    whole, cut = read(tmp_path, ioreg(40, 3500, LEGACY, '"DesignCapacity" = 6250') + ioreg(41, "")[:50])
    assert (whole[3:6], cut) == (pytest.approx((11.4, 57, 80)), None)


@pytest.mark.parametrize("day", [2, 14])
@pytest.mark.parametrize(
    "form",
    [
        "%a %b {:2} %H:%M:%S UTC %Y",
        "%a {:2} %b %H:%M:%S GMT %Y",
        "%a {:2} %b %Y %H:%M:%S UTC",
        "%a {:02} %b %Y %I:%M:%S %p UTC",
        "%a, {:02} %b %Y %H:%M:%S +0000",
    ],
)
def test_batlog_is_read_on_any_day_however_date_prints_it(tmp_path, form, day):
    when = TIME + (day - 14) * 24 * 3600
    date = time.strftime(form.format(day), time.gmtime(when))
    [sample] = read(tmp_path, date + "\n" + ioreg(40, 3500).partition("\n")[2])
    assert sample[:2] == (when, 70)


def test_a_batlog_entry_that_lost_its_date_is_not_taken_for_the_one_before(tmp_path):
    first, lost = read(tmp_path, ioreg(40, 3500) + ioreg(41, 100).replace("Sat Mar 14", "???"))
    assert (first.percent, lost) == (70, None)


@pytest.mark.parametrize(
    ("header", "cells", "states"),
    [
        ("", [50, 50, 49, 50, 48, 55, 100, 100, 97], "dddddcffd"),
        ("", [80, 80, 80, 80, 80, 81, 80, 78], "hhhhhhhd"),
        ("", [80], "u"),
        (",charging", ["70,1", "80,1", *["80,0"] * 5, "77,0"], "cchhhhhd"),
        (",plugged", ["70,0", "70,0", "70,1", "75,1", "100,1", "100,0"], "ddccfd"),
    ],
)
def test_the_state_follows_from_the_charges_movement(tmp_path, header, cells, states):
    samples = read(tmp_path, f"time,percent{header}\n" + rows(*cells, minutes=10))
    assert "".join(sample.state[0] for sample in samples) == states


@pytest.mark.parametrize(
    ("percents", "minutes", "kept"),
    [
        ([90, 0, 90], 1, [90, None, 90]),
        ([90, 0, "", 0, 89], 1, [90, None, None, None, 89]),
        ([0, 90, 0], 1, [None, 90, None]),
        ([90, 0, 90], 600, [90, None, 90]),
        ([2, 1, 0, 0, 3], 1, [2, 1, 0, 0, 3]),
        ([3, 0, 100], 600, [3, 0, 100]),
    ],
)
def test_a_blank_zero_is_skipped_and_an_empty_battery_is_not(tmp_path, percents, minutes, kept):
    samples = read(tmp_path, rows(*(f"{percent},discharging" for percent in percents), minutes=minutes))
    assert [sample and sample.percent for sample in samples] == kept
