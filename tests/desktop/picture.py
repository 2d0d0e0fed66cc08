"""Takes the README's picture: the real tray in Xfce, with an invented history.

`make pictures` runs it among no other processes, because the menu names the busiest.
"""

import tempfile
import time
from pathlib import Path

import pytest
from PIL import ImageDraw

from support.agents import payload
from support.desktop import private_desktop
from support.journals import touch
from support.loads import SPIN, running, shell_named
from support.made_up_history import live
from support.needs import ROOT
from support.user import User, move_home
from support.waiting import wait_for
from tidelamp.core.formats.times import HOUR
from tidelamp.core.store.database import Store
from tidelamp.core.store.schema import ENGINE_STATE

WALLPAPER = (52, 78, 101)

with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch)
    move_home(pytest.MonkeyPatch(), home)
    user = User(home)
    live(user.folders, home, days=10, now=time.time() - 2 * HOUR)
    touch(home / "orbit", "app.py")
    touch(home / "orbit", "a.py", "b.py", "c.py", at=0.1)
    user.run("workspace", "use", home / "orbit")
    (user.folders.data / "welcomed").touch()
    saved = {"clock": {"cycle": {"cycle_id": 23}, "drive": {}, "began": 0}}
    with Store(user.folders.database) as store:
        store.save_state(ENGINE_STATE, saved)
    with private_desktop("xfce", battery=True) as desktop:
        desktop.battery.set(percent=62, power_now=7_000_000, energy_full_design=54_000_000, cycle_count=212)
        desktop.start("tidelamp")
        desktop.wait_for_icon()
        user.run("hook", input=payload("PermissionRequest"))
        wait_for(lambda: "orbit" in desktop.labels()[1])
        wait_for(desktop.notifications)  # which clears the screen
        with running(shell_named(home, "cargo"), "-c", SPIN):
            desktop.open_menu("62%")
            time.sleep(4)  # for the second, steadier measure
            wait_for(lambda: any(label.startswith("cargo") for label in desktop.labels("62%")))
            screen = desktop.screenshot()
        _, _, right, bottom = screen.crop((0, 33, *screen.size)).getbbox()
        picture = screen.crop((0, 0, right + 16, bottom + 49))
        ImageDraw.floodfill(picture, (right + 8, bottom + 40), WALLPAPER)  # the rig's desktop is bare
        picture.save(ROOT / "docs/images/menu.png", optimize=True)
