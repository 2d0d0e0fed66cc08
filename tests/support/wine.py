"""A new Windows under Wine, with a taskbar and a battery, and no Python: only the zip that users get."""

import json
import os
import shutil
import subprocess
import zipfile
from contextlib import contextmanager

from PIL import ImageColor, ImageGrab

from support import desktop_pixels
from support.desktop import SCREENSHOTS, Battery
from support.needs import ROOT, need_programs
from support.tour import built, check
from support.user import User
from support.waiting import wait_for
from tidelamp.core.system.folders import Folders

_SCRIPTS = ROOT / "packaging/windows"
_INSTALLED_AT = "Apps/Tidé lamp 100%"
_SCREEN = "1024x768"  # the size that new-prefix.sh gives the desktop
_ICON_AT = (1014, 758)
_ABOVE_TASKBAR = (0, 600, 1024, 740)
_PRINT_MENU = """
import json
from tidelamp.core.system.folders import Folders
from tidelamp.tray_app.service.live import current_report
print(json.dumps([row.label for row in current_report(Folders.for_user()).menu if row.label]))
"""


@contextmanager
def private_windows(folder):
    archive = built("tidelamp-{version}-windows-*.zip", "windows-exe")
    need_programs("wine", "Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{_SCREEN}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        windows = Windows(folder, display=f":{screen.stdout.readline().strip()}")
        try:
            windows.install(archive)
            yield windows
        finally:
            windows.switch_off()
            screen.terminate()
            shutil.rmtree(windows.prefix, ignore_errors=True)


class Windows:
    def __init__(self, folder, display):
        self.prefix = folder / "prefix"
        self.programs = self.prefix / "drive_c" / _INSTALLED_AT / "Tidelamp"
        self.profile = self.prefix / "drive_c/users/tester"
        (folder / "battery").mkdir()
        self._battery = Battery(folder / "battery")
        self.env = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "USER": "tester",
            "DISPLAY": display,
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        }
        self._started = []

    def install(self, archive):
        check(_SCRIPTS / "new-prefix.sh", self.prefix, env=self.env)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(self.programs.parent)

    def log_in(self):
        """Boots, and runs what the Run key names."""
        subprocess.run(["wineserver", "--persistent"], env=self.env, check=True)
        self.start("wineboot").wait(120)

    def switch_off(self):
        """Ends every program of this prefix, and no other."""
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.env, timeout=60)
        while self._started:
            self._started.pop().wait(60)

    def set_battery(self, percent, *, plugged=False):
        """Wine reads charge and current, not energy and power."""
        files = {"charge_full": 5_000_000, "charge_now": percent * 50_000, "current_now": 1_000_000}
        self._battery.set(percent=percent, plugged=plugged, **files)

    def command(self, *words):
        return [*self._battery.prefix, "wine", *map(str, words)]

    def start(self, *words):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self._started.append(subprocess.Popen(self.command(*words), env=self.env, **quiet))
        return self._started[-1]

    def run(self, *words):
        return check(*self.command(*words), env=self.env, input="", encoding="cp437", timeout=120)

    def xdotool(self, *arguments):
        check("xdotool", *arguments, env=self.env)

    def screenshot(self, name=None):
        image = ImageGrab.grab(xdisplay=self.env["DISPLAY"])
        if name:
            SCREENSHOTS.mkdir(parents=True, exist_ok=True)
            image.save(SCREENSHOTS / f"wine-{name}.png")
        return image

    def icon_pixels(self):
        x, y = _ICON_AT
        return self.screenshot().crop((x - 8, y - 8, x + 8, y + 8))

    def icon_shows(self, colour):
        return ImageColor.getrgb(colour) in {rgb for _, rgb in self.icon_pixels().getcolors()}

    def wait_for_balloon(self, *, shown):
        def is_as_wanted():
            return (len(self.screenshot().crop(_ABOVE_TASKBAR).getcolors(2**24)) > 1) == shown

        wait_for(is_as_wanted, 60, "a balloon" if shown else "no balloon")

    def click_row(self, label):
        """Opens the menu and clicks a row, both with the mouse."""
        # The frozen programs print no menu, so the build's Python asks the tray for it.
        labels = json.loads(check(_SCRIPTS / "wine.sh", "python", "-c", _PRINT_MENU, env=self.env))
        self.wait_for_balloon(shown=False)
        closed = self.screenshot()
        self._click(*_ICON_AT)

        def all_rows():
            opened = self.screenshot()
            box = desktop_pixels.menu_box(closed, opened, _ICON_AT)
            shown = box and desktop_pixels.rows_in(opened, box)
            return shown and shown.lines == len(labels) and shown.points

        points = wait_for(all_rows, what=f"a menu of {len(labels)} rows")
        self.screenshot("menu")
        self._click(*points[labels.index(label)])

    def _click(self, x, y):
        self.xdotool("mousemove", x - 2, y, "sleep", 0.1, "mousemove", x, y, "sleep", 0.3, "click", 1)


class WindowsUser(User):
    """Runs the frozen commands."""

    def __init__(self, windows, home):
        super().__init__(home)
        data = windows.profile / "AppData/Local/tidelamp"
        self.folders = Folders(data, data, data / "Logs")
        self._windows = windows

    def run(self, *arguments, program="tidelamp", **options):
        wrapper, *words = self._windows.command(self._windows.programs / f"{program}.exe", *arguments)
        options = {"env": self._windows.env, "input": "", "timeout": 180} | options
        return super().run(*words, program=wrapper, **options)
