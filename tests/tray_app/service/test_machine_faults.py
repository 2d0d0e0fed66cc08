"""The installed tray on a machine that misbehaves."""

import os
import random
import signal
import subprocess
import time
from contextlib import nullcontext
from datetime import datetime
from glob import glob
from pathlib import Path

import pytest

from support.agents import payload
from support.desktop import Battery
from support.headless import running_tray
from support.needs import linux_only, missing, need_programs
from support.user import SCRIPTS
from support.waiting import wait_for
from tidelamp.core.store.database import Store
from tidelamp.tray_app.service.client import ask

pytestmark = linux_only


@pytest.fixture
def battery(tmp_path):
    return Battery(tmp_path)


@pytest.fixture
def set_clock(home, monkeypatch):
    """Moves the clocks of every command by an offset such as "+9h"."""
    library = glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not library:
        missing("not installed: faketime")
    offset = home / "offset"

    def move(by):
        offset.with_suffix(".new").write_text(by)
        offset.with_suffix(".new").replace(offset)

    move("+0")
    faking = {"LD_PRELOAD": library[0], "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1"}
    for name, value in (faking | {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}).items():
        monkeypatch.setenv(name, value)
    return move


def test_a_battery_that_hangs_holds_up_nothing_and_recovers(user, battery):
    status = battery.folder / "BAT0/status"
    with running_tray(user, *battery.prefix):
        status.unlink()
        os.mkfifo(status)  # opening it blocks, like a driver that is stuck
        user.json("status")
        user.run("pulse", "not held up")
        assert user.json("status")["workspace"]["last_pulse_at"]
        writer = os.open(status, os.O_RDWR)
        battery.set(percent=75, plugged=False)
        os.close(writer)
        wait_for(lambda: user.json("battery")["percent"] == 75)


def test_a_battery_that_turns_unreadable_is_unknown_not_zero(user, battery):
    with running_tray(user, *battery.prefix):
        battery.set(energy_now="", capacity="")
        wait_for(lambda: user.json("battery")["percent"] != 80)
        status = user.json("status")
    assert (status["battery"]["percent"], status["critical"]) == (None, False)
    assert (status["summary"][0], status["beliefs"]["charge"]["value"]) == ("Battery charge unknown", 80)


def test_steps_of_the_clock_move_no_cycle_and_repeat_no_reminder(user, battery, set_clock):
    battery.set(percent=100, plugged=True, status="Full")
    user.run("schedule", "add", "tea", "@hourly", "Drink")
    with running_tray(user, *battery.prefix):
        for offset in ("+0", "+9h", "-3h", "+9h"):
            set_clock(offset)
            status = user.json("status")
            assert (status["clock"]["cycle"], status["beliefs"]["charge"]["health"]) == (0, "live")
        stepped = [entry for entry in user.json("why") if entry["kind"] == "acted"]
    assert len(stepped) in (1, 2)  # two if the real clock passed a full hour meanwhile


@pytest.mark.parametrize("wrong", ["+12y", "-12y"])
@pytest.mark.parametrize("with_tray", [True, False])
def test_a_pause_lasts_its_minutes_whatever_the_clock_says(user, set_clock, wrong, with_tray):
    with running_tray(user) if with_tray else nullcontext():
        for set_at, seen_at in ((wrong, "+0"), ("+0", wrong)):
            set_clock(set_at)
            user.run("pause", 30)
            set_clock(seen_at)
            status = user.json("status")
            left = datetime.fromisoformat(status["paused_until"]) - datetime.fromisoformat(status["time"])
            assert 28 * 60 < left.total_seconds() <= 30 * 60 + 2


@pytest.mark.slow
def test_charge_lost_while_the_process_was_frozen_counts_and_is_no_silence(user, battery):
    with running_tray(user, *battery.prefix) as tray:
        tray.send_signal(signal.SIGSTOP)
        battery.set(percent=52)  # just over ten cycles, so the seconds of doubt on the timer add no eleventh
        time.sleep(95)
        tray.send_signal(signal.SIGCONT)
        wait_for(lambda: user.json("clock")["cycle"] == 10)
        assert "silent" not in user.run("why", "--all").stdout


@pytest.mark.slow
def test_a_new_time_zone_shows_without_a_restart(user, tmp_path):
    need_programs("unshare", "mount")
    zone = tmp_path / "localtime"
    zone.write_bytes(Path("/usr/share/zoneinfo/UTC").read_bytes())
    os.utime(zone, (0, 0))  # glibc misses a change within the same second
    inside = ["unshare", "-rm", "sh", "-c", f'mount --bind {zone} /etc/localtime && exec "$@"', "sh"]
    user.run("pulse", "note")

    def shown():
        return ask(user.folders, {"do": "status"})["menu"]

    logged_hour = int(user.json("log")[0]["time"][11:13])
    with running_tray(user, *inside, env={k: v for k, v in os.environ.items() if k != "TZ"}):
        zone.write_bytes(Path("/usr/share/zoneinfo/Asia/Tokyo").read_bytes())
        wait_for(
            lambda: (
                f"{(logged_hour + 9) % 24:02}:{user.json('log')[0]['time'][14:16]} · note" in str(shown())
            ),
            90,
        )


def test_on_a_full_disk_it_warns_and_catches_up_afterwards(user, battery):
    need_programs("unshare", "mount")
    user.folders.data.mkdir(parents=True)
    script = f"""
        mount -t tmpfs -o size=1m tmpfs {user.folders.data} || exit 77
        tidelamp >/dev/null 2>&1 &
        until tidelamp status --json | grep -q '"running": true'; do sleep 0.1; done
        cat /dev/zero > {user.folders.data}/filler 2>/dev/null
        echo 36000000 > {battery.folder}/BAT0/energy_now
        tidelamp pause >/dev/null
        tidelamp status >/dev/null
        rm {user.folders.data}/filler
        tidelamp quit
        tidelamp clock
    """
    env = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    command = [*battery.prefix, "unshare", "-rm", "timeout", "60", "sh", "-c", script]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "disk is full" in done.stderr
    assert done.stdout.startswith("Cycle 2 of 36")


def test_kill_9_at_random_moments_loses_no_event_and_tears_no_group(user, battery):
    chance = random.Random(9)
    for round_number in range(8):
        tray = subprocess.Popen(
            [*battery.prefix, SCRIPTS / "tidelamp"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        battery.set(percent=80 - 5 * round_number)
        for _ in range(3):
            user.run("hook", input=payload())
        time.sleep(chance.uniform(0, 0.3))
        tray.kill()
        tray.wait()
    user.run("status")
    with Store(user.folders.database) as store:
        assert store.query("PRAGMA integrity_check") == [("ok",)]
        assert store.query("SELECT COUNT(*) FROM activity WHERE kind = 'tool'") == [(24,)]
        assert store.query("SELECT group_id FROM intake_log GROUP BY 1 HAVING SUM(gf3_trit) % 3") == []
