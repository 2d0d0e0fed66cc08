"""Our use of pystray's real macOS backend, over a stand-in for AppKit. It cannot show that AppKit agrees."""

import sys
from importlib import import_module
from unittest.mock import MagicMock, patch

import pytest

import tidelamp.icons.draw  # noqa: F401  (Pillow cannot be loaded twice, so it must outlast the stand-ins)
from tidelamp.core.engine.view import Action, IconState, Item, View, separator


class Cocoa:
    """Keeps what `setName_` is given, for `name()`."""

    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self

    def __getattr__(self, name):
        kept = self.__dict__.setdefault("kept", {})
        if name.startswith("set"):
            return lambda value: kept.update({name[3:-1].lower(): value})
        return lambda: kept.get(name)


class NSMenu(Cocoa):
    def initWithTitle_(self, _title):
        self.items = []
        self.addItem_, self.removeAllItems = self.items.append, self.items.clear
        return self

    def itemArray(self):
        return self.items


class NSMenuItem(Cocoa):
    separatorItem = classmethod(lambda cls: cls())

    def initWithTitle_action_keyEquivalent_(self, title, _action, _key):
        self.setTitle_(title)
        return self

    def isSeparatorItem(self):
        return self.title() is None

    def hasSubmenu(self):
        return self.submenu() is not None


@pytest.fixture
def mac(monkeypatch):
    """Our module and the stand-in, with the calls that wait for the main thread."""
    appkit, queued = MagicMock(NSObject=Cocoa, NSMenu=NSMenu, NSMenuItem=NSMenuItem), []
    appkit.AppHelper.callAfter = queued.append
    appkit.namedSelector = lambda _selector: lambda method: method
    monkeypatch.setenv("PYSTRAY_BACKEND", "darwin")
    names = ("AppKit", "Foundation", "objc", "PyObjCTools", "PyObjCTools.MachSignals")
    with patch.dict(sys.modules, dict.fromkeys(names, appkit)):
        for name in [name for name in sys.modules if name.startswith("pystray") or "backends.native" in name]:
            del sys.modules[name]
        yield import_module("tidelamp.tray_app.backends.macos"), appkit, queued


def view(*names, power):
    rows = tuple(Item(name, f"{name} {power}", Action("use", name)) for name in names)
    return View(
        IconState(1, 50), "tip", (Item("top", "Top"), separator("line"), Item("in", "In", None, rows))
    )


def test_an_open_menu_is_relabelled_on_the_main_thread_and_keeps_its_actions(mac):
    module, appkit, queued = mac
    listener = MagicMock()
    tray = module.MacTray(listener)
    tray.show(view("a", "b", power=1))
    app = appkit.NSApplication.sharedApplication()

    def event_loop():
        queued.pop()()
        menu = appkit.NSStatusBar.systemStatusBar().statusItemWithLength_().setMenu_.call_args[0][0]
        menu.delegate().menuNeedsUpdate_(menu)
        menu.delegate().menuWillOpen_(menu)
        inside = menu.items[2].submenu().items
        tray.show(view("new", "a", "b", power=2))
        assert [item.title() for item in inside] == ["a 1", "b 1"]
        queued.pop()()
        assert [item.title() for item in inside] == ["a 2", "b 2"]
        inside[1].target().activate_menu_item(inside[1])
        tray.stop()
        queued.pop()()

    app.run = event_loop
    tray.run()
    listener.clicked.assert_called_once_with(Action("use", "b"))
    app.stop_.assert_called_once()


def test_the_label_is_the_buttons_title_and_changes_without_a_new_image(mac):
    module, appkit, queued = mac
    tray, shown = module.MacTray(MagicMock()), view(power=1)
    tray.show(shown)
    button = appkit.NSStatusBar.systemStatusBar().statusItemWithLength_().button()

    def event_loop():
        queued.pop()()
        tray.show(shown._replace(icon=shown.icon._replace(label="50%")))
        queued.pop()()

    appkit.NSApplication.sharedApplication().run = event_loop
    tray.run()
    assert [call.args for call in button.setTitle_.call_args_list] == [("",), ("50%",)]
    button.setImage_.assert_called_once()
