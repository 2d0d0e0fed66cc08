import pytest

from tidelamp.core.errors import InputError
from tidelamp.core.features.battery.logs.rows import read_log


@pytest.mark.parametrize(
    ("on", "off"),
    [
        ("Plugged in", "Unplugged"),
        ("Plugged In", "Not Plugged In"),
        ("Connected", "Disconnected"),
        ("AC", "DC"),
        ("On AC Power", "On Battery Power"),
        ("on-line", "off-line"),
    ],
)
def test_words_for_the_plug_give_the_state_in_a_log_with_no_header(tmp_path, on, off):
    rows = enumerate([(70, on), (71, on), (71, off), (70, off)])
    (log := tmp_path / "log.csv").write_text(
        "".join(f"2026-03-02 09:0{n}:00,{p},{w}\n" for n, (p, w) in rows)
    )
    assert [row.sample.state for row in read_log(log)] == ["charging"] * 2 + ["discharging"] * 2


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "2026-03-02 09:0{n}:00,Discharging,{p}"),
        ("", "2026-03-02,09:0{n}:00,{p},Draining"),
        ("", "2026-03-02 09:0{n}:00 {p} Discharging"),
        ("", "2026-03-02 09:0{n}:00 {p}%"),
        ("", "Mon Mar  2 09:0{n}:00 UTC 2026,{p},Using battery"),
        ("Time,Left,On battery", "2026-03-02 09:0{n}:00,{p},1"),
        ("time,Capacity (Wh),Charge (%),status", "2026-03-02 09:0{n}:00,50,{p},Discharging"),
        ("time,capacity,battery %", "2026-03-02 09:0{n}:00,91,{p}"),
        ("time,percent", "2026-03-02 09:0{n}:00,{p}"),
    ],
)
@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_a_home_made_log_of_a_discharge_is_read_as_one(tmp_path, header, row, order):
    lines = [row.format(n=n, p=70 - n) for n in range(3)][::order]
    (log := tmp_path / "log.csv").write_text("\n".join((header, *lines)))
    samples = sorted(each.sample for each in read_log(log))
    assert [each[1:3] for each in samples] == [(70, "discharging"), (69, "discharging"), (68, "discharging")]


@pytest.mark.parametrize("title", ["Charge (Wh)", "Voltage", "Power (W)", "left_mAh"])
def test_a_column_in_another_unit_is_no_percentage(tmp_path, title):
    (log := tmp_path / "log.csv").write_text(f"time,{title},status\n2026-03-02 09:00,25,Discharging\n")
    with pytest.raises(InputError, match="no column 'percent' on line 1"):
        list(read_log(log))


def test_seconds_since_a_start_are_replayed_but_not_stored_as_1970(tmp_path):
    (log := tmp_path / "log.csv").write_text("time,percent,state\n0,70,discharging\n60,69,discharging\n")
    assert all(row.sample for row in read_log(log))
    assert not any(row.sample for row in read_log(log, now=1_800_000_000))
