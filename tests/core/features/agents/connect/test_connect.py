import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.agents import activities, payload, runs
from support.needs import posix_only
from support.user import SCRIPTS
from tidelamp.core.agents.adapter import Adapter
from tidelamp.core.errors import InputError
from tidelamp.core.features.agents.connect import hook_script
from tidelamp.core.features.agents.connect.hook_script import SCRIPT
from tidelamp.core.features.agents.connect.targets import connect, connection_state, disconnect
from tidelamp.core.system.folders import Folders
from tidelamp.core.version import VERSION

FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
OWN_HOOK = {"matcher": "Edit", "hooks": [{"type": "command", "command": "prettier --write"}]}
OWN_STATUS_LINE = """read -r input; printf '%s' "it's ${#input} long" # $(not run)"""
OWN = {
    "model": "größe",
    "hooks": {"PostToolUse": [OWN_HOOK], "Stop": []},
    "statusLine": {"type": "command", "command": OWN_STATUS_LINE, "padding": 0},
}


def save(home, content, target="claude-code"):
    path = home / FILES[target]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def load(path):
    return json.loads(path.read_bytes().decode("utf-8"))


def shell(command, given):
    done = subprocess.run(["sh", "-c", command], input=given, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("target", FILES)
def test_connecting_merges_twice_alike_and_removing_restores_every_byte(user, target):
    path = save(user.home, OWN, target)
    before = path.read_bytes()
    told = user.run("connect", target).stderr
    assert ("/hooks" in told.replace("/hooks.json", "")) is (target == "codex")
    connected = path.read_bytes()
    assert load(path)["model"] == "größe"
    assert load(path)["hooks"]["PostToolUse"][0] == OWN_HOOK
    assert ("Interrupt" in load(path)["hooks"]) is (target == "codex")
    assert "already" in user.run("connect", target).stderr
    assert path.read_bytes() == connected
    assert list(path.parent.iterdir()) == [path]
    user.run("connect", target, "--remove")
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == {path: before}


@pytest.mark.parametrize("target", FILES)
def test_a_file_that_connect_made_goes_again(home, folders, target):
    assert "not connected" in disconnect(target, folders)
    connect(target, folders)
    assert connection_state(target, folders) == (True, None)
    disconnect(target, folders)
    assert connection_state(target, folders) == (False, None)
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_changes_made_while_connected_are_kept(home, folders):
    path = save(home, OWN)
    connect("claude-code", folders)
    changed = load(path) | {"theme": "dark"}
    changed["hooks"]["PreToolUse"][0]["hooks"].append({"type": "command", "command": "audit"})
    save(home, changed)
    disconnect("claude-code", folders)
    audit = {"matcher": "*", "hooks": [{"type": "command", "command": "audit"}]}
    assert load(path) == OWN | {"theme": "dark", "hooks": OWN["hooks"] | {"PreToolUse": [audit]}}


@pytest.mark.parametrize(
    "content",
    [b'{"a": 1,}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b"\xff", b'{"model": "gr\xf6\xdfe"}'],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_untouched(user, content):
    path = save(user.home, content)
    [line] = user.run("connect", "claude-code", expect=2).stderr.splitlines()
    assert str(path) in line
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == {path: content}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_keeps_its_words_and_layout(home, folders, encoding):
    before = json.dumps(OWN, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    path = save(home, before)
    connect("claude-code", folders)
    assert path.read_bytes().startswith('{\r\n\t"model": "größe",\r\n'.encode())
    disconnect("claude-code", folders)
    assert path.read_bytes() == before.decode(encoding).encode()


@pytest.mark.parametrize("before", [b"", b"{}", b'{"hooks": null}', b'{"statusLine": null}'])
def test_a_file_that_was_there_stays_however_little_it_holds(home, folders, before):
    path = save(home, before)
    connect("claude-code", folders)
    disconnect("claude-code", folders)
    assert not any(load(path).values())


def test_a_hook_written_by_hand_is_not_doubled(home, folders):
    by_hand = [{"hooks": [{"type": "command", "command": "~/.local/bin/tidelamp hook"}]}]
    path = save(home, {"hooks": {"PostToolUse": by_hand}})
    connect("claude-code", folders)
    assert load(path)["hooks"]["PostToolUse"] == by_hand


def test_a_move_is_noticed_and_mended_without_changing_the_settings(home, folders, monkeypatch):
    path = save(home, OWN)
    connect("claude-code", folders)
    connected = path.read_bytes()
    monkeypatch.setattr(hook_script, "console_command", lambda: ["/moved/tidelamp"])
    assert "tidelamp connect claude-code" in connection_state("claude-code", folders).problem
    connect("claude-code", folders)
    assert connection_state("claude-code", folders) == (True, None)
    assert "/moved/tidelamp" in (home / SCRIPT).read_text()
    assert path.read_bytes() == connected


def test_hooks_that_the_user_turned_off_are_reported(home, folders):
    save(home, {"disableAllHooks": True})
    save(home, {}, "codex").with_name("config.toml").write_text("[features]\nhooks = false\n")
    for target in FILES:
        assert "turns all hooks off" in connect(target, folders)
        assert "turns all hooks off" in connection_state(target, folders).problem


def test_the_agents_own_variable_says_where_its_settings_are(folders, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    connect("codex", folders)
    assert "Stop" in load(tmp_path / "hooks.json")["hooks"]


@posix_only
def test_a_link_into_dot_files_stays_a_link(home, folders, tmp_path):
    path = save(home, OWN)
    path.symlink_to(shutil.move(path, tmp_path))
    connect("claude-code", folders)
    assert path.is_symlink()
    assert "SessionEnd" in load(tmp_path / "settings.json")["hooks"]


@posix_only
def test_the_installed_commands_work_in_odd_paths_and_after_uninstalling(home, tmp_path, monkeypatch):
    odd = tmp_path / "it's $(ä) folder"
    odd.mkdir()
    program, folders = odd / "tidelamp", Folders.under(odd)
    shutil.copy(SCRIPTS / "tidelamp", program)
    monkeypatch.setattr(hook_script, "console_command", lambda: [str(program)])
    path = save(home, OWN)
    connect("claude-code", folders)
    hook = load(path)["hooks"]["PostToolUse"][1]["hooks"][0]["command"]
    given = payload(context_window={"used_percentage": 42})
    for _ in ("installed", "uninstalled"):
        assert shell(hook, given) == (0, "", "")
        assert shell(load(path)["statusLine"]["command"], given) == (0, f"it's {len(given)} long", "")
        assert len(activities(folders, "tool")) == 1
        assert runs(folders)[0].context_used == 0.42
        program.unlink(missing_ok=True)


@posix_only
def test_a_projects_own_modules_cannot_stand_in_for_ours(home, folders, tmp_path, monkeypatch):
    (tmp_path / "tidelamp.py").write_text("raise SystemExit(2)")
    monkeypatch.chdir(tmp_path)
    connect("codex", folders)
    hook = load(home / FILES["codex"])["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    assert shell(hook, payload()) == (0, "", "")
    assert [call.agent for call in activities(folders, "tool")] == ["codex"]


@posix_only
@pytest.mark.parametrize(("folder", "direct"), [("venvs/tidelamp", True), (f"Cellar/{VERSION}", False)])
def test_python_is_named_only_where_its_path_outlasts_an_upgrade(
    home, folders, tmp_path, monkeypatch, folder, direct
):
    (tmp_path / folder / "bin").mkdir(parents=True)
    for name in ("pyvenv.cfg", "bin/python", "bin/tidelamp"):
        (tmp_path / folder / name).touch()
    link = tmp_path / "tidelamp"
    link.symlink_to(tmp_path / folder / "bin/tidelamp")
    monkeypatch.setattr(hook_script, "console_command", lambda: [str(link)])
    connect("codex", folders)
    assert f"exec {tmp_path / folder / 'bin/python' if direct else link} " in (home / SCRIPT).read_text()


def test_powershell_runs_the_hooks_from_odd_paths_and_is_silent_after_uninstalling(
    home, tmp_path, monkeypatch
):
    if not shutil.which("pwsh"):
        pytest.skip("PowerShell is not installed")
    folders = Folders.under(tmp_path / "O'Neil’s $data")
    for agent in ("codex", "copilot"):
        monkeypatch.setattr(Adapter, "uses_powershell", lambda _: True)
        connect(agent, folders)
    commands = (
        load(home / FILES["codex"])["hooks"]["PostToolUse"][0]["hooks"][0]["command"],
        load(home / ".copilot/hooks/tidelamp.json")["hooks"]["PostToolUse"][0]["powershell"],
    )
    for _ in ("installed", "uninstalled"):
        for command in commands:
            run = ["pwsh", "-NoProfile", "-Command", command]
            done = subprocess.run(run, input=payload(), capture_output=True, text=True)
            assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert [call.agent for call in activities(folders, "tool")] == ["codex", "copilot"]
        hook_script.remove_script()


KEYS = st.sampled_from(["hooks", "Stop", "statusLine", "command", "type"])
SHAPES = st.recursive(
    st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, SHAPES))
def test_settings_of_any_shape_are_refused_or_come_back_unchanged(home, folders, settings):
    path = save(home, settings)
    before = path.read_bytes()
    try:
        connect("claude-code", folders)
    except InputError:
        pass
    else:
        disconnect("claude-code", folders)
    assert path.read_bytes() == before
