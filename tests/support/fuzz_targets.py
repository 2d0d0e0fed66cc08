"""Each parser that Tidelamp wrote, as a function of bytes that raises only if it has found a bug."""

import json
import math
import time
from contextlib import suppress

from support.agents import payload
from support.journals import read_pulses
from tidelamp.core.activity.spool import Spool
from tidelamp.core.errors import InputError
from tidelamp.core.features.agents.intake import drain
from tidelamp.core.features.agents.runs import runs_at
from tidelamp.core.features.agents.sessions import load_sessions
from tidelamp.core.features.battery.forecast.forecaster import Forecaster
from tidelamp.core.features.battery.logs.rows import read_log
from tidelamp.core.features.battery.reading import BatteryReading
from tidelamp.core.features.battery.sources import linux, macos
from tidelamp.core.features.catalogue import all_parts
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.journal.reading import weights_of
from tidelamp.core.features.reminders.schedules import ScheduleFolder
from tidelamp.core.features.workspaces.workspace import workspace_at
from tidelamp.core.situation.field import Situation
from tidelamp.core.situation.replay import read_signals
from tidelamp.core.store.database import Store
from tidelamp.core.store.settings import Settings
from tidelamp.core.store.settings_file import parse_settings
from tidelamp.core.system.folders import Folders
from tidelamp.tray_app.agents.hook import spool_event

NOW = 1_800_000_000
_SUPPLY = {
    "BAT0/type": "Battery", "BAT0/present": "1", "BAT0/status": "Discharging", "BAT0/capacity": "80",
    "BAT0/energy_now": "40000000", "BAT0/energy_full": "50000000", "BAT0/energy_full_design": "57000000",
    "BAT0/power_now": "9000000", "BAT0/cycle_count": "12", "BAT1/type": "Battery", "BAT1/status": "Full",
    "BAT1/charge_now": "2000000", "BAT1/charge_full": "2000000", "BAT1/current_now": "-1000",
    "BAT1/voltage_now": "12000000", "BAT1/scope": "System", "AC/type": "Mains", "AC/online": "0",
}  # fmt: skip


def written(path, raw):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(raw)
    return path


def as_output(value):
    """Whatever is parsed must be printable as strict JSON."""
    return json.dumps(value, allow_nan=False)


def journal(raw, scratch):
    """Whatever the journal holds, a pulse keeps its bytes and reads back."""
    folders = Folders.under(scratch)
    workspace = workspace_at(folders, scratch / "work")
    written(workspace.journal, raw)
    before = read_pulses(workspace)
    as_output([pulse.to_json() for pulse in before])
    log_pulse(workspace, "fuzz", Settings(), NOW)
    assert workspace.journal.read_bytes().startswith(raw)
    assert any((pulse.time, pulse.note) == (NOW, "fuzz") for pulse in read_pulses(workspace))


def battery_files(raw, scratch):
    for name, value in zip(_SUPPLY, [*raw.split(b"|"), *[b""] * len(_SUPPLY)], strict=False):
        written(scratch / name, value)
    _check_reading(linux.LinuxBattery(str(scratch)).complete(BatteryReading()))


def battery_macos(raw, scratch):
    for parse in (macos.parse_ioreg, macos.parse_pmset):
        _check_reading(parse(raw.decode(errors="replace")) or BatteryReading())


def _check_reading(reading):
    as_output(reading)
    assert 0 <= (reading.percent or 0) <= 100
    assert (reading.watts or 0) >= 0


def battery_log(raw, scratch):
    forecaster = Forecaster()
    with suppress(InputError):
        for row in read_log(written(scratch / "log.csv", raw)):
            if row.sample:
                time.localtime(row.sample.time)
                assert 0 <= (forecaster.observe(row.sample).minutes_left or 0) < math.inf


def hook_payload(raw, scratch):
    folders, now = Folders.under(scratch), time.time()
    spool_event(Spool(folders.data), "claude-code", raw)
    with Store(None) as store:
        drain(folders, store, now, "#000000")
        as_output(runs_at(load_sessions(store), now))
        assert store.query("SELECT TOTAL(gf3_trit) FROM intake_log") == [(0,)]


def signals(raw, scratch):
    situation = Situation()
    with suppress(InputError):
        for signal in read_signals(written(scratch / "signals.jsonl", raw)):
            situation.absorb(signal)
    assert (
        Situation.from_checkpoint(json.loads(as_output(situation.to_json()))).absorbed == situation.absorbed
    )


def settings(raw, scratch):
    with suppress(InputError):
        parsed, problems = parse_settings(raw, scratch, all_parts())
        as_output(parsed)
        assert abs(sum(weights_of(parsed)) - 1) <= 0.001
        assert not any("\n" in problem for problem in problems)


def reminder(raw, scratch):
    folder = ScheduleFolder(Folders.under(scratch), Settings())
    written(folder.file("fuzz"), raw)
    with suppress(InputError):
        assert folder.read("fuzz", NOW).next_after(NOW) > NOW


# Each target, with a sound input to start from.
SEEDS = {
    journal: "# Log\n## 2026-03-02T09:41:07Z | COHERENT 0.539 | recency=0.75 — café\r\n"
    "## 2026-03-03 9:41+01:00 x",
    battery_files: "|".join(_SUPPLY.values()),
    battery_macos: '"BatteryInstalled" = Yes\n"CurrentCapacity" = 73\n"MaxCapacity" = 100\n"Amperage" = -5\n'
    '"Voltage" = 12119\n"DesignCapacity" = 4563\n -InternalBattery-0 \t89%; discharging; 4:47 remaining\n',
    battery_log: "time,percent,state,watts,full_wh\n2026-03-02T09:41:07Z,62,discharging,7.5,50\n"
    "2026-03-02T09:45:07Z,61,discharging,,\n1772444900,63,charging,20,50\n",
    hook_payload: payload(
        "PostToolUseFailure", is_interrupt=True, tool_use_id="1", tool_response={"isError": True}
    ),
    signals: '{"id": "S", "icId": "IC", "intention": {"id": "I"}, '
    '"pulses": [{"phrase": "low", "tv": "Y", "response": ["18", 1e99]}]}\n',
    settings: '[alerts]\nlow_percent = 25\nquiet_hours = "22:00-07:00"\n[coherence.weights]\nrecency = 0.5\n',
    reminder: 'cron = "*/5 9-17 L * mon#2"\ntext = "Drink"\n',
}
