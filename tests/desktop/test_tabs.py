"""Going to the very tab in real terminals and multiplexers. Where the next key arrives is the proof."""

import os
import re
import signal
import subprocess

import psutil
import pytest

from support.desktop import private_desktop
from support.needs import linux_only, need_programs
from support.terminals import XTERM, move_onto, terminals_on, visit_each
from support.waiting import wait_for
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents.terminals.processes import shells_of, terminal_of
from tidelamp.core.features.agents.terminals.reach import checks, go_to, has_focus

pytestmark = [pytest.mark.desktop, pytest.mark.slow, linux_only]

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "1"}


@pytest.fixture
def terminals(user, monkeypatch):
    need_programs("xterm")
    with private_desktop("xfce") as desktop, terminals_on(desktop) as opened:
        move_onto(desktop, monkeypatch)
        yield opened


def visit_all(terminals, **agents):
    """Visit each from a neighbour, and then from another program's window."""
    visit_each(terminals, **agents)
    outside = terminals.open(XTERM, "outside")
    for name, location in agents.items():
        visit_each(terminals, outside=outside, **{name: location})


def gives_up_on(process, location):
    process.send_signal(signal.SIGSTOP)
    try:
        try:
            return go_to(location)
        except TidelampError as error:
            return str(error)
    finally:
        process.send_signal(signal.SIGCONT)


def program_of(location):
    return terminal_of(psutil.Process(location.pid)).program


def test_kitty_under_sway_has_its_window_found_by_the_title(user, monkeypatch):
    need_programs("kitty")
    with private_desktop("sway") as desktop, terminals_on(desktop) as terminals:
        move_onto(desktop, monkeypatch)
        desktop.xdotool("mousemove", 640, 480)
        socket = f"unix:{terminals.folder}/kitty"
        kitty = ("kitty", "-o", "allow_remote_control=socket-only", "--listen-on", socket)
        agents = {"first": terminals.open(kitty, "first", env=SOFTWARE)}
        for kind in ("tab", "os-window"):
            launch = ("kitty", "@", "--to", socket, "launch", f"--type={kind}", f"--title={kind}")
            agents[kind] = terminals.open(launch, kind, **QUIET)
        visit_each(terminals, **agents)


def test_kitty(terminals):
    need_programs("kitty")
    socket = f"unix:{terminals.folder}/kitty"
    kitty = ("kitty", "-o", "allow_remote_control=socket-only", "--listen-on", socket)
    agents = {"first": terminals.open(kitty, "first", env=SOFTWARE)}
    for kind in ("window", "tab", "os-window"):
        agents[kind] = terminals.open(
            ("kitty", "@", "--to", socket, "launch", f"--type={kind}"), kind, **QUIET
        )
    visit_all(terminals, **agents)
    assert list(checks()) == []
    assert "timed out" in gives_up_on(program_of(agents["tab"]), agents["tab"])


def test_kitty_as_it_comes_and_with_the_lines_that_doctor_gives(terminals):
    need_programs("kitty")
    hidden = terminals.open(("kitty",), "hidden", env=SOFTWARE)
    terminals.desktop.xdotool("key", "ctrl+shift+t")
    wait_for(lambda: len(shells_of(program_of(hidden))) == 2)
    assert re.match("Only its window.*another tab.*allow_remote_control", go_to(hidden))
    assert has_focus(hidden) is None
    (check,) = checks()
    (config := terminals.folder / "kitty.conf").write_text("\n".join(re.findall("`(.*?)`", check.text)))
    set_up = terminals.open(("kitty", "--config", config), "set_up", env=SOFTWARE)
    terminals.desktop.xdotool("key", "ctrl+shift+t")
    wait_for(lambda: has_focus(set_up) is False)
    visit_each(terminals, set_up=set_up)


def test_konsole(terminals):
    def start(name, *keys):
        before = len(shells_of(program_of(first)))
        terminals.desktop.xdotool("key", *keys)
        wait_for(lambda: len(shells_of(program_of(first))) > before)
        return terminals.type_agent(name)

    need_programs("konsole")
    terminals.desktop.start("konsole", env={"SHELL": "/bin/sh"}, **QUIET)
    first = terminals.type_agent("first")
    split, tab = start("split", "ctrl+parenleft"), start("tab", "ctrl+shift+t")
    visit_all(terminals, first=first, tab=tab, split=split, window=start("window", "ctrl+shift+n"))
    assert "timed out" in gives_up_on(program_of(tab), tab)


@pytest.mark.parametrize("is_set_up", [True, False])
def test_gnome_terminal(terminals, is_set_up):
    def open_in(place, name):
        return terminals.open(("gnome-terminal", place, f"--title={name[:4]}", "--"), name, env=env, **QUIET)

    need_programs("gnome-terminal", "gsettings", "/usr/libexec/gnome-terminal-server")
    env = {"GSETTINGS_BACKEND": "keyfile", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
    setting = ("org.gnome.Terminal.Legacy.Settings", "shell-integration-enabled", str(is_set_up).lower())
    terminals.desktop.run("gsettings", "set", *setting, env=env)
    terminals.desktop.start("/usr/libexec/gnome-terminal-server", env=env, **QUIET)
    terminals.desktop.run("gdbus", "wait", "--session", "org.gnome.Terminal")
    first = open_in("--window", "first")
    env |= {
        name: value for name, value in psutil.Process(first.pid).environ().items() if "GNOME_TERM" in name
    }
    tab = open_in("--tab", "tab")
    if not is_set_up:
        assert "may be in another tab" in go_to(first)
        assert [" ".join(setting[:2]) in check.text for check in checks()] == [True]
        return
    visit_all(terminals, first=first, window=open_in("--window", "window"), tab=tab)
    # With the same title the focus cannot be told, but the tab is still reached.
    for name, twin in [(name, open_in("--window", name)) for name in ("twin1", "twin2")]:
        assert go_to(twin) is None
        terminals.await_keyboard(name)
        assert has_focus(twin) is None


def test_screen(terminals):
    def open_in(session, name):
        terminals.desktop.run("screen", "-S", session, "-X", "screen", *terminals.agent(name), env=env)
        return terminals.whereabouts(name)

    need_programs("screen")
    (sockets := terminals.folder / "screens").mkdir(0o700)
    env = {"SCREENDIR": str(sockets)}
    first = terminals.open((*XTERM, "screen", "-S", "one"), "first", env=env)
    terminals.desktop.run("screen", "-dmS", "two", *terminals.agent("detached"), env=env)
    detached = terminals.whereabouts("detached")
    servers = [program_of(first), program_of(detached)]
    try:
        with pytest.raises(TidelampError, match=r"no terminal is attached.*: screen -x \d+\.two$"):
            go_to(detached)
        terminals.desktop.start(*XTERM, "screen", "-x", "two", env=env)
        terminals.await_keyboard("detached")
        second, last = open_in("one", "second"), open_in("two", "last")
        terminals.desktop.run("screen", "-S", "two", "-X", "sessionname", "renamed", env=env)
        visit_all(terminals, first=first, detached=detached, second=second, last=last)
        assert "did not finish" in gives_up_on(servers[0], first)
    finally:
        for server in servers:
            server.terminate()


def test_zellij(terminals):
    def start(session, name, *action):
        if action:
            terminals.desktop.run(*zellij, "-s", session, "action", *action, env=env)
        else:
            terminals.desktop.start(*XTERM, *zellij, "-s", session, env=env)
        agents[name] = terminals.type_agent(name)

    need_programs("zellij", "ss")
    (config := terminals.folder / "zellij.kdl").write_text(
        'show_startup_tips false\nshow_release_notes false\non_force_close "quit"\ndefault_shell "sh"\n'
    )
    zellij, agents = ("zellij", "--config", config), {}
    env = {"ZELLIJ_SOCKET_DIR": str(terminals.folder), "TMPDIR": str(terminals.folder)}
    start("one", "first")
    start("one", "split", "new-pane")
    start("one", "tab", "new-tab")
    start("two", "other")
    visit_all(terminals, **agents)
    assert "did not finish" in gives_up_on(program_of(agents["tab"]), agents["tab"])


def test_a_frozen_tmux_or_x_server_is_given_up_on(user, terminals):
    plain, paned = terminals.open(XTERM, "plain"), terminals.in_tmux("paned", "new", "-d")
    assert "did not finish" in gives_up_on(program_of(paned), paned)
    terminals.hook(plain, "PermissionRequest", "one", tool_name="Bash")
    socket = f"/tmp/.X11-unix/X{os.environ['DISPLAY'][1:]}"
    ours = [each for each in psutil.Process().children(recursive=True) if each.name() == "Xvfb"]
    (server,) = (each for each in ours if any(end.laddr == socket for end in each.net_connections("unix")))
    assert "the X server does not answer" in gives_up_on(server, plain)
    server.suspend()
    try:
        assert "the X server does not answer" in terminals.desktop.run("tidelamp", "go", check=False).stderr
    finally:
        server.resume()
    visit_each(terminals, plain=plain)
