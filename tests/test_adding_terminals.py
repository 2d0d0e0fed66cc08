"""A multiplexer, a terminal and a window manager are each added by one module and one name in a tuple.

The agent is a real process in a real pseudo-terminal, whose program is this test.
"""

import importlib
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.needs import linux_only
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents import terminals
from tidelamp.core.features.agents.terminals import integrations
from tidelamp.core.features.agents.terminals.processes import TerminalLocation, start_of
from tidelamp.core.features.agents.terminals.reach import go_to, has_focus

pytestmark = linux_only

WINDOW_MANAGER = """
import os
from .integrations import DesktopWindow

TITLE, running, raised = "Tiles", True, []

def is_running():
    return running

def windows():
    return [DesktopWindow("7", os.getpid(), bool(raised))]

def activate(window):
    raised.append(window.handle)
"""
TERMINAL = """
from .integrations import Tab

selected, raises_window = [], False

def tab_of(terminal):
    if name := terminal.variable("TAB"):
        return Tab(lambda: selected.append(name), selected[-1:] == [name], raises_window)
"""
MULTIPLEXER = """
from .integrations import Client, Pane

shown, attached = [], []

def pane_of(terminal):
    if name := terminal.variable("PANE"):
        clients = [Client(pid, 0, name in shown, True, lambda: shown.append(name)) for pid in attached]
        return Pane("panes", f"panes attach {name}", clients)
"""


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Adds a module to the folder, and its name to a tuple."""
    monkeypatch.setattr(terminals, "__path__", [*terminals.__path__, str(tmp_path)])
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    for name in ("XDG_CURRENT_DESKTOP", "SWAYSOCK"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:

        def add(kind, name, source):
            (tmp_path / f"{name}.py").write_text(source)
            importlib.invalidate_caches()
            monkeypatch.setattr(integrations, kind, (*getattr(integrations, kind), name))
            stack.callback(sys.modules.pop, f"{terminals.__name__}.{name}")
            return importlib.import_module(f"{terminals.__name__}.{name}")

        yield add


@pytest.fixture
def start():
    """Starts a process in a pseudo-terminal of its own, with the given environment."""
    with ExitStack() as stack:

        def start(**env):
            ours, theirs = os.openpty()
            stack.callback(os.close, ours)
            program = f"import os, time; os.login_tty({theirs}); print(flush=True); time.sleep(600)"
            child = subprocess.Popen([sys.executable, "-c", program], env=os.environ | env, pass_fds=[theirs])
            stack.enter_context(child)
            stack.callback(child.kill)
            os.close(theirs)
            os.read(ours, 1)
            return TerminalLocation("codex", child.pid, start_of(child.pid), "")

        yield start


def test_a_window_manager_is_added(add, start):
    agent, tiles = start(), add("WINDOW_MANAGERS", "tiles", WINDOW_MANAGER)
    assert has_focus(agent) is False
    go_to(agent)
    assert (tiles.raised, has_focus(agent)) == (["7"], True)
    tiles.running = False
    with pytest.raises(TidelampError, match=r"only under .*Tiles"):
        go_to(agent)


def test_a_terminal_that_selects_its_tabs_is_added(add, start):
    left, right, tiles = (
        start(TAB="left"),
        start(TAB="right"),
        add("WINDOW_MANAGERS", "tiles", WINDOW_MANAGER),
    )
    go_to(right)
    assert (has_focus(left), has_focus(right)) == (None, None)
    tabs = add("TABBED_TERMINALS", "tabs", TERMINAL)
    go_to(right)
    assert (tabs.selected, has_focus(left), has_focus(right)) == (["right"], False, True)
    tabs.raises_window, tiles.running = True, False
    go_to(left)
    assert tabs.selected == ["right", "left"]


def test_a_multiplexer_is_added(add, start):
    agent, client = start(PANE="work"), start(TAB="outer")
    tiles, tabs = add("WINDOW_MANAGERS", "tiles", WINDOW_MANAGER), add("TABBED_TERMINALS", "tabs", TERMINAL)
    panes = add("MULTIPLEXERS", "panes", MULTIPLEXER)
    with pytest.raises(TidelampError, match=r"attached to its panes; it is under panes: panes attach work$"):
        go_to(agent)
    panes.attached.append(client.pid)
    assert has_focus(agent) is False
    go_to(agent)
    assert (panes.shown, tabs.selected, tiles.raised, has_focus(agent)) == (["work"], ["outer"], ["7"], True)
