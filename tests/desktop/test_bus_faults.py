"""The Linux tray on a real session bus, when the bus or the panel is missing, late, broken or gone."""

import os
import signal
import sys
import time
from xml.etree import ElementTree

import psutil
import pytest

from support import desktop_bus
from support.desktop_lamp import Lamp
from support.desktop_watcher import SessionBus, Watcher
from support.needs import linux_only
from support.waiting import wait_for

if sys.platform == "linux":
    from tidelamp.core.system.dbus import DAEMON, Address, DbusConnection
    from tidelamp.tray_app.backends.linux.notifications import server_problem
    from tidelamp.tray_app.backends.linux.status_item import HOST_QUESTION, StatusItem
    from tidelamp.tray_app.backends.linux.tray import tray_host_problem

pytestmark = linux_only


@pytest.fixture
def stopped_bus(tmp_path_factory, monkeypatch):
    bus = SessionBus(tmp_path_factory.mktemp("bus"))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.address)
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
    yield bus
    bus.stop()


@pytest.fixture
def bus(stopped_bus):
    stopped_bus.start()
    return stopped_bus


@pytest.fixture
def attached(bus):
    with Watcher(bus.address) as watcher, Lamp() as lamp:
        lamp.wait_until("attached")
        yield lamp, watcher


@pytest.mark.parametrize("address", [None, "nonsense", "autolaunch:scope=x"])
def test_with_no_desktop_it_says_so_and_still_ends_on_sigterm(monkeypatch, address):
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address or "")
    with Lamp() as lamp:
        lamp.wait_until("detached", "there is no display")
        assert "no notification service" in lamp.tell("notify", title="Low", body="7%")
        lamp.process.terminate()
        assert lamp.process.wait(20) == 0
    assert "there is no display" in tray_host_problem()
    assert "dunst" in server_problem()


def test_it_follows_a_bus_that_comes_late_dies_and_returns(stopped_bus):
    with Lamp() as lamp:
        for status in ("first", "second"):
            lamp.wait_until("detached", "there is no session bus")
            lamp.show(status=status)
            stopped_bus.start()
            with Watcher(stopped_bus.address):
                lamp.wait_until("attached")
                assert desktop_bus.read_menu(stopped_bus.address)[0].label == status
                stopped_bus.stop()


def test_stock_gnome_is_told_about_the_extension(bus, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "ubuntu:GNOME")
    with Lamp() as lamp:
        lamp.wait_until("detached", "AppIndicator extension")
        assert "AppIndicator extension" in tray_host_problem()
        with Watcher(bus.address):
            lamp.wait_until("attached")
            assert tray_host_problem() is None


def test_a_watcher_with_no_host_shows_nothing(bus):
    with Watcher(bus.address, has_host=False) as watcher, Lamp() as lamp:
        lamp.wait_until("detached", "no panel has a tray")
        assert "no panel has a tray" in tray_host_problem()
        watcher.set_host(True)
        lamp.wait_until("attached")
        watcher.set_host(False)
        lamp.wait_until("detached")
        assert len(watcher.items) == 1


def test_a_new_watcher_is_joined_only_once_its_panel_has_come(bus):
    def answer_signals():
        for _ in range(3):  # The signal, the question and the registration each take a round trip.
            ours.call(*HOST_QUESTION)

    with DbusConnection() as ours:
        StatusItem(ours, None, lambda _: None)
        ours.call(DAEMON, "GetId")
        with Watcher(bus.address, has_host=False) as watcher:
            wait_for(lambda: desktop_bus.has_watcher(bus.address))
            answer_signals()
            assert watcher.items == []
            watcher.set_host(True)
            answer_signals()
            assert watcher.items == [ours.unique_name]


def test_it_registers_again_with_a_watcher_that_refused_or_dropped_it(bus):
    with Watcher(bus.address, refusals=2) as watcher, Lamp() as lamp:
        lamp.wait_until("attached")
        watcher.drop_item()
        wait_for(lambda: watcher.items, what="a second registration")


def test_only_what_changed_is_sent(bus, attached):
    lamp, watcher = attached
    watcher.signals.clear()
    lamp.show()
    lamp.show(detail="Power 12 W")
    lamp.show(detail="Power 12 W", percent=5)
    wait_for(lambda: len(watcher.signals) >= 2)
    detail = desktop_bus.read_menu(bus.address)[3].children[0]
    edit = ("ItemsPropertiesUpdated", [(detail.id, {"label": ("s", "Power 12 W")})], [])
    assert watcher.signals == [edit, ("NewIcon",)]


def test_a_postponed_view_is_sent_only_to_a_menu_in_use(bus, attached):
    lamp, watcher = attached

    def details_sent():
        edits = [
            edit for name, *body in watcher.signals if name == "ItemsPropertiesUpdated" for edit in body[0]
        ]
        return [changed["label"][1] for _, changed in edits]

    lamp.tell("show_later", detail="overtaken")
    lamp.tell("show_later", detail="on opening")
    desktop_bus.call_menu(bus.address, "Event", "isvu", 0, "opened", ("s", ""), 0)
    lamp.tell("show_later", detail="while open")
    wait_for(lambda: details_sent() == ["on opening", "while open"])
    desktop_bus.call_menu(bus.address, "Event", "isvu", 0, "closed", ("s", ""), 0)
    lamp.tell("show_later", detail="discarded")
    lamp.show(detail="while open")
    assert desktop_bus.read_menu(bus.address)[3].children[0].label == "while open"
    assert details_sent() == ["on opening", "while open"]


def test_nothing_wakes_the_loop_while_the_icon_shows(attached):
    lamp, _ = attached
    main_thread = psutil.Process(lamp.process.pid)
    time.sleep(0.3)
    before = main_thread.num_ctx_switches()
    lamp.show(status="changed")
    time.sleep(1)
    assert main_thread.num_ctx_switches() == before


def test_a_wrong_call_is_refused_and_does_no_harm(bus, attached):
    from jeepney import DBusErrorResponse

    for call in [("GetLayout", "iias", 9999, -1, []), ("GetLayout", "s", "x"), ("Event", ""), ("Nope", "")]:
        with pytest.raises(DBusErrorResponse):
            desktop_bus.call_menu(bus.address, *call)
    rows = desktop_bus.read_menu(bus.address)
    events = [(row_id, "clicked", ("s", ""), 0) for row_id in (9999, rows[0].id, rows[1].id)]
    assert desktop_bus.call_menu(bus.address, "EventGroup", "a(isvu)", events) == ([9999],)
    assert attached[0].wait_for_clicks(1) == ["Log pulse"]


def test_the_icon_describes_itself(attached):
    with DbusConnection() as bus:
        item = Address(attached[1].items[0], "/StatusNotifierItem", "org.freedesktop.DBus.Introspectable")
        described = ElementTree.fromstring(bus.call(item, "Introspect")[0])
    arguments = described.findall("interface/method[@name='Scroll']/arg")
    assert [argument.get("type") for argument in arguments] == ["i", "s"]
    assert described.find("interface/property[@name='IconPixmap']").get("type") == "a(iiay)"


@pytest.mark.slow
def test_new_rows_arrive_in_the_end_when_the_panel_never_says_that_the_menu_closed(bus, attached):
    desktop_bus.call_menu(bus.address, "AboutToShowGroup", "ai", [0])
    attached[0].show(extra=["New"])
    assert desktop_bus.read_menu(bus.address)[0].label != "New"
    wait_for(lambda: desktop_bus.read_menu(bus.address)[0].label == "New")


@pytest.mark.slow
def test_a_frozen_bus_cannot_stall_whoever_calls_show(bus, attached):
    lamp, _ = attached
    os.kill(bus.daemon.pid, signal.SIGSTOP)
    for turn in range(2000):
        lamp.send("show", status=f"{turn} {'x' * 100}")
    lamp.wait_until("detached", "there is no session bus")
    os.kill(bus.daemon.pid, signal.SIGCONT)
    lamp.wait_until("attached")
