"""A laptop with the real logind and power-profiles-daemon, inside tests/power/private_system.sh."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.desktop_bus import call
from support.headless import running_tray
from support.needs import missing
from support.waiting import wait_for
from tidelamp.tray_app.service.client import ask

BUS = "unix:path=/run/dbus/system_bus_socket"
LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
PROFILES = ("net.hadess.PowerProfiles", "/net/hadess/PowerProfiles", "org.freedesktop.DBus.Properties")
POLKIT = ("org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority", "org.freedesktop.DBus.Mock")
DAEMONS = {
    POLKIT[0]: ["/usr/bin/python3", "-m", "dbusmock", "--system", "--template", "polkitd"],
    LOGIND[0]: ["/lib/systemd/systemd-logind"],
    PROFILES[0]: ["/usr/libexec/power-profiles-daemon"],
}
BUS_CONFIG = f"""<busconfig><type>system</type><listen>{BUS}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""
BATTERY, ADAPTER = "/sys/class/power_supply/BAT0", "/sys/class/power_supply/AC"
LID, HEAT = "/proc/acpi/button/lid/LID0", "/sys/class/hwmon/hwmon0"


def write(folder, **files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, value in files.items():
        Path(folder, ".new").write_text(f"{value}\n")
        Path(folder, ".new").rename(Path(folder, name))


def set_battery(percent, *, plugged=False):
    write(ADAPTER, type="Mains", online=int(plugged))
    write(BATTERY, status="Charging" if plugged else "Discharging", capacity=percent)
    write(BATTERY, energy_now=percent * 500_000, energy_full=50_000_000, power_now=10_000_000)


def is_running(name):
    return call(BUS, "org.freedesktop.DBus", "/", "org.freedesktop.DBus", "NameHasOwner", "s", name)[0]


def locks():
    return [(what, who, mode) for what, who, _, mode, *_ in call(BUS, *LOGIND, "ListInhibitors")[0]]


def profile():
    return call(BUS, *PROFILES, "Get", "ss", PROFILES[0], "ActiveProfile")[0][1]


def profile_holders():
    return call(BUS, *PROFILES, "Get", "ss", PROFILES[0], "ActiveProfileHolds")[0][1]


def choose_profile(name):
    call(BUS, *PROFILES, "Set", "ssv", PROFILES[0], "ActiveProfile", ("s", name))


def allow(anything):
    call(BUS, *POLKIT, "AllowUnknown", "b", anything)


class Laptop:
    def __init__(self, user, tray, daemons):
        self.user, self.tray, self.daemons = user, tray, daemons

    def charge(self, percent, **options):
        set_battery(percent, **options)
        self.user.run("status")  # the tray would look within 15 seconds

    def click(self, *action):
        ask(self.user.folders, {"do": "click", "action": action})

    def is_held(self, name):
        return locks() == [("sleep", "Tidelamp", "block")] if name == "awake" else profile() == "power-saver"

    def sees(self, name, *, held, because, seconds=20):
        """The daemon is asked first, because a command would itself bring a tick."""
        wait_for(lambda: self.is_held(name) == held, seconds, f"{name} to be held: {held}")
        if because:
            wait_for(lambda: because in self.why(name), what=f"why to say: {because}")
            assert (name in [hold["name"] for hold in self.user.json("status")["holds"]]) == held

    def warnings(self):
        return self.user.json("status")["warnings"]

    def why(self, name):
        return " ".join([each for each in self.user.json("why") if each["name"] == name][-1]["causes"])


def need_private_system():
    if not os.environ.get("TIDELAMP_PRIVATE_SYSTEM"):
        missing("the real daemons run only under `make test-power`")


@contextmanager
def real_laptop(user, env=os.environ):
    """With its tray running, at 80% and off mains."""
    need_private_system()
    env = {**env, "DBUS_SYSTEM_BUS_ADDRESS": BUS}
    write(BATTERY, type="Battery", present=1)
    write(LID, state="state: open")
    write(HEAT, name="coretemp", temp1_input=50_000)
    set_battery(80)
    (user.home / "bus.conf").write_text(BUS_CONFIG)
    with ExitStack() as stack:

        def start(command, **options):
            process = stack.enter_context(subprocess.Popen(command, env=env, **options))
            stack.callback(process.kill)
            return process

        bus = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={user.home}/bus.conf"]
        start(bus, stdout=subprocess.PIPE).stdout.readline()
        daemons = {name: start(command) for name, command in DAEMONS.items()}
        wait_for(lambda: all(map(is_running, DAEMONS)), 60, "the daemons")
        allow(True)
        choose_profile("balanced")
        yield Laptop(user, stack.enter_context(running_tray(user, env=env)), daemons)
