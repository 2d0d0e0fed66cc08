"""Terminals and compositors that Debian lacks, against stand-ins for their documented commands."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from support.needs import linux_only, need_programs
from support.terminals import in_program
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents.terminals.processes import TerminalLocation, start_of, terminal_of, tty_of
from tidelamp.core.features.agents.terminals.reach import checks, go_to, has_focus

pytestmark = linux_only

# It knows only the listed commands. One that is given with a second text changes the answers to others.
COMMAND = """#!/bin/sh
echo "$*" >> "$0.calls"
exec {python} -S -c '
import json, sys
answers = json.load(open(sys.argv[1]))
answer = answers.get(" ".join(sys.argv[2:])) or sys.exit("unknown command")
if isinstance(answer, dict) and "then" in answer:
    json.dump(answers | answer["then"], open(sys.argv[1], "w"))
    answer = "ok"
print(answer if isinstance(answer, str) else json.dumps(answer))' "$0.json" "$@"
"""
# It takes a program's name and a name on the bus, prints its agent's pid, and then each call that it gets.
SERVICE = """
import json, os, pathlib, pty, sys
from tidelamp.core.system.dbus import DAEMON, DbusConnection, Reply
program, name, path = sys.argv[1:]
pathlib.Path("/proc/self/comm").write_text(program)
pid, _ = pty.fork()
if not pid:
    os.execvp("sh", ["sh", "-c", "echo; read line"])
os.read(_, 1)
active = None

def answer(member, body):
    global active
    if member == "List":
        window = {"id": 7, "pid": os.getpid(), "focus": active == 7, "title": None, "window_type": 0}
        return Reply("s", (json.dumps([window, window | {"id": 8, "window_type": 3}]),))
    print(json.dumps([member, *body]), flush=True)
    active = body[0]
    return Reply()

with DbusConnection(patience_seconds=600) as bus:
    bus.objects[path] = answer
    bus.call(DAEMON, "RequestName", "su", name, 0)
    print(pid, flush=True)
    while True:
        bus.serve()
"""


@pytest.fixture(autouse=True)
def wayland(home, tmp_path, monkeypatch):
    for name in (
        "SWAYSOCK",
        "NIRI_SOCKET",
        "HYPRLAND_INSTANCE_SIGNATURE",
        "TERM_PROGRAM",
        "TERMINAL_EMULATOR",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


@pytest.fixture
def command(tmp_path):
    """Makes a command with those answers, and returns a function that lists its calls."""

    def make(name, answers):
        (tmp_path / name).write_text(COMMAND.format(python=sys.executable))
        (tmp_path / name).chmod(0o755)
        (tmp_path / f"{name}.json").write_text(json.dumps(answers))
        return lambda: (tmp_path / f"{name}.calls").read_text().splitlines()

    return make


@pytest.fixture
def niri(command, monkeypatch):
    """Gives a process windows with those titles, of which only the one named `wanted` can be raised."""

    def make(pid, titles, wanted):
        def listed(focused):
            windows = [
                {"id": n, "pid": pid, "title": t, "is_focused": t == focused} for n, t in enumerate(titles)
            ]
            return {
                "msg --json windows": [*windows, {"id": 99, "pid": None, "title": None, "is_focused": False}]
            }

        monkeypatch.setenv("NIRI_SOCKET", "socket")
        raising = f"msg action focus-window --id {titles.index(wanted)}"
        return command("niri", listed("") | {raising: {"then": listed(wanted)}})

    return make


@pytest.fixture
def service(tmp_path, monkeypatch):
    def start(*names):
        started.append(subprocess.Popen([sys.executable, "-c", SERVICE, *names], stdout=subprocess.PIPE))
        pid = int(started[-1].stdout.readline())
        return TerminalLocation("codex", pid, start_of(pid), "/src/orbit"), started[-1]

    need_programs("dbus-daemon")
    bus = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    started = [subprocess.Popen(bus, stdout=subprocess.PIPE, text=True)]
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", started[0].stdout.readline().strip())
    yield start
    for each in reversed(started):
        with each:
            each.terminate()


def parent_of(location):
    return psutil.Process(location.pid).ppid()


@pytest.mark.parametrize(
    "raising", ["dispatch focuswindow address:0x5a1", 'dispatch hl.dsp.focus({window="address:0x5a1"})']
)
def test_hyprland_with_either_kind_of_configuration(command, tmp_path, monkeypatch, raising):
    monkeypatch.setenv("HYPRLAND_INSTANCE_SIGNATURE", "signature")
    with in_program(tmp_path / "foot") as agent:
        window = {"address": "0x5a1", "pid": parent_of(agent), "title": '"}) os.exit() --'}
        answers = {"-j clients": [window], "-j activewindow": "{}"}
        calls = command("hyprctl", answers | {raising: {"then": {"-j activewindow": window}}})
        assert (has_focus(agent), go_to(agent), has_focus(agent)) == (False, None, True)
        assert "os.exit" not in "".join(calls())
        command("hyprctl", answers | {"-j clients": "in a new format"})
        assert has_focus(agent) is None
        with pytest.raises(TidelampError, match="cannot go to Claude Code"):
            go_to(agent)


def test_wezterm_is_asked_for_the_pane_with_the_agents_device_and_its_window_is_raised(
    command, niri, tmp_path
):
    with in_program(tmp_path / "wezterm-gui", WEZTERM_PANE="1") as agent:
        other = {"window_id": 0, "pane_id": 1, "tty_name": None, "title": "vim"}
        own = {
            "window_id": 1,
            "pane_id": 4,
            "tty_name": tty_of(psutil.Process(agent.pid)),
            "title": "billing",
        }
        clients = "cli --no-auto-start list-clients --format json"
        answers = {
            "cli --no-auto-start list --format json": [other, own],
            "cli --no-auto-start activate-pane --pane-id 4": {"then": {clients: [{"focused_pane_id": 4}]}},
            clients: [{"focused_pane_id": 1}],
        }
        command("wezterm", answers)
        niri(parent_of(agent), ["vim", "[2/2] billing"], "[2/2] billing")
        assert (has_focus(agent), go_to(agent), has_focus(agent)) == (False, None, True)
        command("wezterm", answers)
        assert has_focus(agent) is False


def test_a_wezterm_that_lists_no_devices_and_has_two_tabs_of_one_title(command, niri, tmp_path):
    with in_program(tmp_path / "elsewhere/wezterm-gui", WEZTERM_PANE="2") as agent:
        panes = [(0, "vim"), (1, "claude"), (1, "claude")]
        listed = [{"pane_id": n, "window_id": w, "title": title} for n, (w, title) in enumerate(panes)]
        selecting = "cli --no-auto-start activate-pane --pane-id 2"
        calls = command("wezterm", {"cli --no-auto-start list --format json": listed, selecting: "ok"})
        niri(parent_of(agent), ["vim", "[2/2] claude"], "[2/2] claude")
        assert go_to(agent) is None
        assert selecting in calls()


def test_ghostty_is_asked_to_present_the_surface(service, niri, monkeypatch):
    names = ("ghostty", "com.mitchellh.ghostty", "/com/mitchellh/ghostty")
    monkeypatch.setenv("GHOSTTY_SURFACE_ID", "0xf00000000000002a")
    agent, ghostty = service(*names)
    niri(ghostty.pid, ["one"], "one")
    assert go_to(agent) is None
    presented = ["ActivateAction", "present-surface", [["t", 0xF00000000000002A]], {}]
    assert json.loads(ghostty.stdout.readline()) == presented

    in_another, another = service(*names)
    niri(another.pid, ["one", "two"], "one")
    with pytest.raises(TidelampError, match=r"2 windows.*another program has the name"):
        go_to(in_another)


def test_gnome_raises_a_window_only_through_its_extension(service, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "ubuntu:GNOME")
    refusal = r"extension Window Calls; it is in /src/orbit, on /dev/pts/\d+ of foot"
    with in_program(tmp_path / "foot") as agent, pytest.raises(TidelampError, match=refusal):
        go_to(agent._replace(folder="/src/orbit"))
    assert ["Window Calls" in check.text for check in checks()] == [True]
    agent, _ = service("foot", "org.gnome.Shell", "/org/gnome/Shell/Extensions/Windows")
    assert (has_focus(agent), go_to(agent), has_focus(agent), list(checks())) == (False, None, True, [])


TITLES = [
    "orbit.py - src - Visual Studio Code",
    "● a.py - orbit - Visual Studio Code",
    "orbit-two \u2013 a.py",
]


def test_an_editors_terminal_is_in_the_window_of_its_folder(niri, tmp_path, monkeypatch):
    (folder := tmp_path / "src/orbit/docs").mkdir(parents=True)
    monkeypatch.chdir(folder)
    with in_program(tmp_path / "code", TERM_PROGRAM="vscode") as agent:
        niri(parent_of(agent), TITLES, TITLES[1])
        assert (has_focus(agent), go_to(agent), has_focus(agent)) == (False, None, True)
    with in_program(tmp_path / "foot") as agent:  # A terminal's title proves nothing.
        niri(parent_of(agent), TITLES, TITLES[1])
        with pytest.raises(TidelampError, match="3 windows, and does not say which"):
            go_to(agent)


def test_an_agent_in_an_editors_panel_has_no_terminal(niri, tmp_path):
    (folder := tmp_path / "orbit").mkdir()
    editor = ["sh", "-c", "sleep 600 & echo $!; read -r _; kill $!"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(editor, cwd=folder, start_new_session=True, **pipes) as program:
        pid = int(program.stdout.readline())
        agent = TerminalLocation("claude-code", pid, start_of(pid), str(folder))
        niri(program.pid, TITLES, TITLES[1])
        # The panel may be hidden, so a notification is still due.
        assert (has_focus(agent), go_to(agent), has_focus(agent)) == (False, None, None)


@pytest.mark.parametrize("relay", ["pipenv", "poetry", "asciinema"])
def test_a_program_that_wraps_a_shell_is_not_taken_for_its_terminal(tmp_path, relay):
    with in_program(tmp_path / relay) as agent:
        assert terminal_of(psutil.Process(agent.pid)).program.name() != relay
