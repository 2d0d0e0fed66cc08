import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.needs import linux_only, need_programs, posix_only, windows_only
from support.user import SCRIPTS
from support.waiting import wait_for
from tidelamp.core.errors import TidelampError
from tidelamp.tray_app.desktop import login_item
from tidelamp.tray_app.desktop.login_item import AutostartEntry, format_exec, parse_entry, parse_exec


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Moves this installation to a folder, where its program notes its arguments."""

    def move_to(folder, *arguments):
        program = tmp_path / folder / "tidelamp.exe"
        program.parent.mkdir(parents=True)
        program.write_bytes(b'#!/bin/sh\nprintf "%s|" "$@" > "$0.draft" && mv "$0.draft" "$0.ran"\n')
        program.chmod(0o755)
        monkeypatch.setattr(login_item, "windowless_command", lambda: [str(program), *arguments])
        return program

    return move_to


@pytest.fixture
def run_key():
    key = login_item.RunKey(f"TidelampTest{os.getpid()}")
    yield key
    key.turn_off()


@pytest.fixture(params=["linux", "macos", pytest.param("windows", marks=windows_only)])
def item(request):
    if request.param == "windows":
        return request.getfixturevalue("run_key")
    return AutostartEntry() if request.param == "linux" else login_item.LaunchAgent()


def test_on_and_off_can_each_be_repeated(item, install):
    program = install("Zoë's 100% apps", "-m", "tidelamp.tray_app")
    for _ in range(2):
        item.turn_on()
        assert (item.is_on(), item.problem()) == (True, None)
        assert item.stored_command() == [str(program), "-m", "tidelamp.tray_app"]
    for _ in range(2):
        item.turn_off()
        assert (item.is_on(), item.problem(), item.repair()) == (False, None, False)


def test_repair_follows_an_upgrade_but_never_takes_over_from_a_working_copy(item, install):
    old = install("1.0")
    item.turn_on()
    new = install("2.0")
    assert not item.repair()
    old.unlink()
    assert str(old) in item.problem()
    assert item.repair()
    assert (item.stored_command(), item.problem()) == ([str(new)], None)


@posix_only
def test_a_script_whose_python_was_removed_is_a_problem(item, install):
    install("venv").write_text("#!/gone/python3.11\n")
    item.turn_on()
    assert "can no longer start" in item.problem()


@linux_only
@pytest.mark.parametrize(
    "folder",
    ["plain", "my apps", "Zoë 日本", "100% %u", "a=b 5%", 'it\'s "$HOME" `id` \\ ;#\t', "two\nlines"],
)
def test_the_entry_is_valid_and_glib_launches_it(install, folder):
    need_programs("desktop-file-validate", "gio")
    program = install(folder, "-m", "50% $x")
    entry = AutostartEntry()
    entry.turn_on()
    checked = subprocess.run(["desktop-file-validate", entry.location()], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    subprocess.run(["gio", "launch", entry.location()], check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    ran = Path(f"{program}.ran")
    wait_for(ran.exists)
    assert ran.read_text() == "-m|50% $x|"
    assert entry.stored_command()[0] == str(program)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "switch",
    [
        "Hidden=true",
        "Hidden = True",
        "X-GNOME-Autostart-enabled=false",
        "X-MATE-Autostart-enabled=false",
        "NotShowIn=KDE;XFCE;",
        "OnlyShowIn=GNOME;",
    ],
)
def test_the_desktops_own_switch_is_believed_and_undone(install, monkeypatch, switch, encoding):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "XFCE")
    program = install("app")
    entry = AutostartEntry()
    entry.turn_on()
    file = Path(entry.location())
    edited = f"# mine\n{file.read_text()}\n{switch}\nX-GNOME-Autostart-Delay=5\n"
    file.write_text(edited, encoding=encoding, newline="\r\n")
    program.unlink()
    assert (entry.is_on(), entry.repair()) == (False, False)
    entry.turn_on()
    assert entry.is_on()
    if encoding != "utf-16":  # which no desktop reads, so the entry is written afresh
        assert "X-GNOME-Autostart-Delay=5\n" in file.read_text()


@pytest.mark.parametrize("stray", ["Edited by hand", "Version=1.0", "=", "[Other]\nHidden=false"])
def test_a_stray_line_does_not_turn_a_switched_off_entry_on(install, stray):
    program = install("app")
    entry = AutostartEntry()
    entry.turn_on()
    file = Path(entry.location())
    file.write_text(f"{stray}\n{file.read_text()}no equals sign\nHidden=true\n")
    assert (entry.is_on(), entry.repair(), entry.stored_command()) == (False, False, [str(program)])


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_any_command_survives_the_exec_quoting(command):
    entry = parse_entry(f"[Desktop Entry]\nExec={format_exec(command)}\n")
    assert parse_exec(entry["Exec"]) == command


@given(st.text(st.sampled_from("\\\"' %=\n[]ab#")))
def test_junk_in_an_entry_is_read_without_raising(junk):
    command = parse_exec(parse_entry(f"[Desktop Entry]\nExec={junk}")["Exec"])
    assert all(isinstance(word, str) for word in command)


@linux_only
def test_the_command_reports_the_state_and_gives_sway_its_line(user, monkeypatch):
    assert user.run("autostart", "status").stdout == "off\n"
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "sway")
    done = user.run("autostart", "on")
    assert done.stdout == "on\n"
    assert "~/.config/sway/config: exec " in done.stderr
    assert Path(user.json("autostart")["command"][0]).samefile(SCRIPTS / "tidelamp")
    assert user.run("autostart", "off").stdout == "off\n"
    user.run("autostart", "maybe", expect=2)


@linux_only
def test_a_folder_that_cannot_be_written_is_named(user):
    (user.home / ".config").mkdir(exist_ok=True)
    (user.home / ".config/autostart").write_text("a file")
    assert ".config/autostart" in user.run("autostart", "on", expect=1).stderr


def test_the_launch_agent_returns_after_a_crash_but_not_after_quit(install):
    program = install("R&D apps")
    agent = login_item.LaunchAgent()
    agent.turn_on()
    written = plistlib.loads(Path(agent.location()).read_bytes())
    assert written["Label"] == Path(agent.location()).stem
    assert written["ProgramArguments"] == [str(program)]
    assert (written["RunAtLoad"], written["KeepAlive"]) == (True, {"SuccessfulExit": False})


@pytest.mark.parametrize("junk", [b"", b"<plist><dict>", b"bplist00\xff", plistlib.dumps([1])])
def test_a_ruined_launch_agent_is_repaired(install, junk):
    program = install("app")
    agent = login_item.LaunchAgent()
    agent.turn_on()
    Path(agent.location()).write_bytes(junk)
    assert agent.repair()
    assert agent.stored_command() == [str(program)]


@windows_only
@pytest.mark.parametrize(("first_byte", "is_on"), [(2, True), (6, True), (3, False)])
def test_task_managers_switch_is_believed_and_undone(run_key, install, first_byte, is_on):
    import winreg

    install("app")
    run_key.turn_on()
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, login_item.APPROVED) as key:
        name = run_key.location().rpartition("\\")[2]
        winreg.SetValueEx(key, name, 0, winreg.REG_BINARY, bytes([first_byte]) + bytes(11))
    assert run_key.is_on() is is_on
    run_key.turn_on()
    assert run_key.is_on()


@windows_only
def test_a_command_too_long_for_the_run_key_is_refused(run_key, install):
    install("app", "x" * 260)
    with pytest.raises(TidelampError, match="260"):
        run_key.turn_on()
    assert not run_key.is_on()


@windows_only
@pytest.mark.parametrize("source", ["python.exe", "pythonw.exe"])
def test_a_pythonw_that_opens_a_console_is_pointed_out(run_key, tmp_path, monkeypatch, source):
    (tmp_path / "pythonw.exe").write_bytes(Path(sys.base_prefix, source).read_bytes())
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python.exe"))
    assert ("update uv" in (run_key.advice() or "")) == (source == "python.exe")
