"""A tray that speaks only XEmbed, as trayer and i3bar do."""

import pytest

from support.desktop import private_desktop
from support.desktop_lamp import Lamp
from support.desktop_watcher import Watcher
from support.needs import linux_only
from support.waiting import wait_for

pytestmark = [pytest.mark.desktop, pytest.mark.slow, linux_only]

DIAGNOSE = "from tidelamp.tray_app.hosts.diagnose import tray_host_problem; print(tray_host_problem())"


@pytest.fixture
def desktop():
    with private_desktop("xembed") as started:
        yield started


def test_the_icon_is_transparent_follows_the_state_and_asks_for_the_menu(desktop):
    panel = desktop.icon_pixels().getpixel((0, 0))
    with Lamp.on(desktop) as lamp:
        desktop.wait_for_icon()
        before = desktop.icon_pixels()
        lamp.show(percent=10, tooltip="a dash – and 日本")
        wait_for(lambda: desktop.icon_pixels() != before, what="the icon to change")
        desktop.screenshot("icon")
        assert desktop.icon_pixels().getpixel((0, 21)) == panel
        desktop.click_icon()
        assert lamp.wait_for_clicks(1) == ["show_menu"]
        assert lamp.events("attached", "detached") == [["attached"]]
        assert desktop.run("python", "-c", DIAGNOSE).stdout == "None\n"


def test_a_late_or_restarted_tray_gets_the_icon(desktop):
    desktop.stop_panel()
    with Lamp.on(desktop) as lamp:
        for clicks in (1, 2):
            lamp.wait_until("detached", "no panel has a tray")
            desktop.start_panel()
            lamp.wait_until("attached")
            desktop.wait_for_icon()
            desktop.click_icon()
            assert lamp.wait_for_clicks(clicks) == ["show_menu"] * clicks
            desktop.stop_panel()


def test_the_icon_leaves_when_a_better_host_arrives(desktop):
    with Lamp.on(desktop) as lamp:
        desktop.wait_for_icon()
        with Watcher(desktop.bus_address) as watcher:
            wait_for(lambda: watcher.items and not desktop.shows_icon(), what="the icon to move")
        lamp.wait_until("detached")
