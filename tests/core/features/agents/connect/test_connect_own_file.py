"""Copilot CLI and OpenCode, which each get a file that is wholly ours."""

import json
import os
import shutil
import subprocess

import pytest

from support.needs import need_programs, posix_only
from tidelamp.core.activity.spool import Spool
from tidelamp.core.features.agents.connect import hook_script
from tidelamp.core.features.agents.connect.targets import connect, connection_state, disconnect

FILES = {"copilot": ".copilot/hooks/tidelamp.json", "opencode": ".config/opencode/plugins/tidelamp.js"}
each_agent = pytest.mark.parametrize("agent", FILES)


@pytest.fixture(autouse=True)
def usual_folder(monkeypatch):
    monkeypatch.delenv("COPILOT_HOME", raising=False)


@pytest.fixture
def path(home, agent):
    (home / FILES[agent]).parent.mkdir(parents=True)
    return home / FILES[agent]


@each_agent
def test_the_file_comes_is_mended_after_a_move_and_goes(home, folders, agent, monkeypatch):
    path = home / FILES[agent]
    assert "not connected" in disconnect(agent, folders)
    connect(agent, folders)
    assert "already" in connect(agent, folders)
    monkeypatch.setattr(hook_script, "console_command", lambda: ["/moved/tidelamp"])
    assert f"tidelamp connect {agent}" in connection_state(agent, folders).problem
    connect(agent, folders)
    assert connection_state(agent, folders) == (True, None)
    disconnect(agent, folders)
    assert list(path.parent.iterdir()) == []


@each_agent
def test_someone_elses_file_of_that_name_is_untouched(user, agent, path):
    path.write_bytes(b"mine \xff")
    [line] = user.run("connect", agent, expect=2).stderr.splitlines()
    user.run("connect", agent, "--remove")
    assert (str(path) in line, path.read_bytes()) == (True, b"mine \xff")


@posix_only
@each_agent
def test_a_read_only_folder_gets_text_that_can_be_pasted(user, agent, path):
    path.parent.chmod(0o555)
    printed = user.run("connect", agent, expect=1).stdout
    assert not path.exists()
    path.parent.chmod(0o755)
    path.write_text(printed, encoding="utf-8-sig", newline="\r\n")
    assert connection_state(agent, user.folders) == (True, None)


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    """Stands in for Tidelamp, and keeps each payload."""
    program = tmp_path / "it's $(ä) folder" / "tidelamp"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\n{ cat; echo; } >>"$HOME/heard"\necho noise; exit 2\n')
    program.chmod(0o755)
    monkeypatch.setattr(hook_script, "console_command", lambda: [str(program)])
    return program


def heard(home):
    return [json.loads(line) for line in (home / "heard").read_text("utf-8").split("\n") if line.strip()]


def run_silently(command, given=""):
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


TRICKY = '{"parent_agent_id":"x"} "Stop" "agent_id":"y" ä'
MAIN = {"session_id": "main", "prompt": TRICKY}
SUBAGENT = {"session_id": "sub", "agent_id": "sub", "parent_agent_id": "main"}
COPILOT_EVENTS = [
    ("Stop", MAIN, "turn-ended"),
    ("Stop", SUBAGENT, "subagent-ended"),
    ("PreToolUse", SUBAGENT, "call-began"),
    ("Notification", {"sessionId": "main", "notification_type": "permission_prompt"}, "still-asking"),
    ("SubagentStart", {"sessionId": "main", "agent_id": "sub"}, "subagent-began"),
]


def copilot_payload(event, fields):
    named = {} if event == "SubagentStart" else {"hook_event_name": event}
    return json.dumps(named | fields, separators=(",", ":"), ensure_ascii=False)


def copilot_command(home, event):
    return ["bash", "-c", json.loads((home / FILES["copilot"]).read_text())["hooks"][event][0]["bash"]]


@posix_only
def test_copilots_own_payloads_are_understood_and_bring_its_process(home, folders):
    connect("copilot", folders)
    for event, fields, _ in COPILOT_EVENTS:
        run_silently(copilot_command(home, event), copilot_payload(event, fields))
    events = [json.loads(line) for line in Spool(folders.data).read("open")]
    assert [(each["what"], each["session"]) for each in events] == [
        (what, "main") for *_, what in COPILOT_EVENTS
    ]
    assert events[0]["pid"] == os.getpid()
    hook_script.remove_script()
    run_silently(copilot_command(home, "PreToolUse"), "x" * 1_000_000)


DRIVE_PLUGIN = """
import { readFileSync } from "node:fs";
const plugin = await (await import(process.argv[1])).Tidelamp({ directory: "/src/orbit" });
for (const [type, properties] of JSON.parse(readFileSync(0))) {
  if (plugin[type]) await plugin[type](properties, properties);
  else await plugin.event({ event: { type, properties } });
}
"""


def status(kind, session="main"):
    return "session.status", {"sessionID": session, "status": {"type": kind}}


def on(kind, session="main", **fields):
    return kind, {"sessionID": session, **fields}


BUSY, IDLE = status("busy"), status("idle")
BEFORE = on("tool.execute.before", callID="c", tool="bash", args="secret")
ASKED = on("permission.asked", id="p", tool={"callID": "c"}, patterns=["secret"])
FAILED = on("message.part.updated", part={"sessionID": "main", "callID": "c", "state": {"status": "error"}})
AFTER = on("tool.execute.after", callID="c", metadata={"exit": 0}, output="secret")
OPENCODE_TURNS = {
    "approved": (
        [BUSY, BUSY, BEFORE, ASKED, on("permission.replied", requestID="p", reply="once"), AFTER, IDLE, IDLE],
        "PreToolUse PermissionRequest PreToolUse PostToolUse Stop",
    ),
    "refused": (
        [BUSY, BEFORE, ASKED, on("permission.replied", requestID="p", reply="reject"), FAILED, IDLE],
        "PreToolUse PermissionRequest PreToolUse Interrupt",
    ),
    "escape": (
        [BUSY, BEFORE, on("session.error", error={"name": "MessageAbortedError"}), IDLE, AFTER, IDLE],
        "PreToolUse Interrupt",
    ),
    "failed": (
        [BUSY, BEFORE, FAILED, on("session.error"), IDLE],
        "PreToolUse PostToolUseFailure StopFailure",
    ),
    "recovered": ([BUSY, on("session.error"), status("retry"), ("session.status", {}), IDLE], "Stop"),
    "question": (
        [BUSY, on("question.asked", id="q"), on("question.replied", requestID="q"), IDLE],
        "PreToolUse PostToolUse Stop",
    ),
    "subagent": (
        [
            BUSY,
            on("session.created", info={"id": "s", "parentID": "main"}),
            status("busy", "s"),
            status("idle", "s"),
        ],
        "SubagentStart SubagentStop",
    ),
}


def drive_plugin(home, events):
    need_programs("node")
    module = shutil.copy(home / FILES["opencode"], home / "plugin.mjs")
    run_silently(["node", "--input-type=module", "-e", DRIVE_PLUGIN, module], json.dumps(events))


@posix_only
@pytest.mark.parametrize(("events", "expected"), OPENCODE_TURNS.values(), ids=OPENCODE_TURNS)
def test_opencodes_events_arrive_in_order_and_without_text(home, folders, recorder, events, expected):
    connect("opencode", folders)
    drive_plugin(home, events)
    assert [each["hook_event_name"] for each in heard(home)] == ["UserPromptSubmit", *expected.split()]
    assert {(each["session_id"], each["cwd"], type(each["pid"])) for each in heard(home)} == {
        ("main", "/src/orbit", int)
    }
    assert "secret" not in (home / "heard").read_text()


@posix_only
def test_opencodes_plugin_is_silent_after_uninstalling(home, folders, recorder):
    connect("opencode", folders)
    for remove in (recorder.unlink, hook_script.remove_script):
        remove()
        drive_plugin(home, OPENCODE_TURNS["approved"][0])
