import json
import sys
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import psutil
import pytest

from support.waiting import wait_for
from tidelamp.core.features.agents import traces as watcher
from tidelamp.core.features.agents.runs import AgentsState
from tidelamp.core.features.agents.terminals.processes import agent_process, start_of
from tidelamp.core.formats.times import HOUR, MINUTE
from tidelamp.tray_app.agents import hook

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs pidfd, inotify and /proc")


def becomes(desk, *states):
    wait_for(lambda: desk.states() == list(states))


def add_row(path, at, **row):
    with path.open("a") as file:
        file.write(json.dumps({"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), **row}) + "\n")


def test_a_living_process_outlasts_every_time_out_and_takes_its_run_along(process, desk):
    assert desk.send("PreToolUse", "mine", pid=process.pid).wait(5 * HOUR).states() == ["working"]
    assert desk.send("PermissionRequest", "mine").wait(9 * HOUR).states() == ["approval"]
    [place] = desk.sim.engine.snapshot.of(AgentsState).terminals.values()
    assert place.started == start_of(process.pid)
    assert agent_process(place).create_time() == psutil.Process(process.pid).create_time()
    process.kill()
    becomes(desk)


def test_a_command_sees_a_death_with_no_tray(user, process):
    user.run("hook", "--agent", "mine", input=json.dumps({"hook_event_name": "Stop", "pid": process.pid}))
    assert [run["pid"] for run in json.loads(user.run("status", "--json").stdout)["agents"]] == [process.pid]
    process.kill()
    process.wait()
    assert json.loads(user.run("status", "--json").stdout)["agents"] == []


@linux_only
@pytest.mark.parametrize("other", ["start_ticks", "pid_namespace"])
def test_another_process_with_its_id_gives_the_time_outs(desk, process, monkeypatch, other):
    monkeypatch.setattr(hook, other, lambda *_: "1")
    desk.send("UserPromptSubmit", "mine", pid=process.pid)
    wait_for(lambda: desk.sim.tick(0).runs[0].pid is None)
    assert [desk.wait(minutes * MINUTE).states() for minutes in (14, 2, 120)] == [["working"], ["idle"], []]


def test_claude_codes_file_shows_an_answer_and_esc(session_file, desk):
    session_file("idle", desk.now - 5)
    assert desk.send("UserPromptSubmit").wait().states() == ["working"]
    session_file("waiting", desk.now, waitingFor="permission prompt")
    assert desk.send("PreToolUse").send("PermissionRequest").wait().states() == ["approval"]
    session_file("busy", desk.now + 0.1)
    becomes(desk, "working")
    session_file("idle", desk.wait(0.2).now)
    becomes(desk, "interrupted")
    assert not desk.badge()


@pytest.mark.parametrize("whose", [{}, {"agent_id": "helper"}], ids=["main", "subagent"])
def test_a_request_stays_while_a_call_runs_beside_it_and_is_told_once(session_file, desk, whose):
    asked, beside = ({"tool_name": "Read", "tool_use_id": call, **whose} for call in "12")
    desk.send("UserPromptSubmit").send("PreToolUse", **asked)
    session_file("waiting", desk.now, waitingFor="permission prompt")
    desk.send("PermissionRequest", tool_name="Read", **whose).wait(3)
    [run] = desk.sim.snapshot.runs
    wait_for(lambda: desk.wait().sim.engine.snapshot.of(AgentsState).terminals[run.id].started)
    for event in ("PreToolUse", "PostToolUse"):
        assert desk.send(event, **beside).wait(3).states() == ["approval"]
    assert (len(desk.notices()), desk.withdrawn()) == (1, [])
    session_file("busy", desk.now)
    becomes(desk, "working")


@pytest.mark.parametrize(
    ("word", "state"),
    [("sandbox request", "approval"), ("worker request", "approval"), ("goal proposal", "question")],
)
def test_claude_codes_file_tells_of_a_wait_that_no_hook_reports(session_file, desk, word, state):
    desk.send("UserPromptSubmit")
    session_file("waiting", desk.now + 0.1, waitingFor=word)
    becomes(desk.wait(0.2), state)


def test_claude_codes_file_does_not_undo_a_finish_or_take_a_menu_for_a_request(session_file, desk):
    desk.send("UserPromptSubmit").send("Stop")
    for status in ("idle", "waiting"):
        session_file(status, desk.now + 0.1, waitingFor="dialog open")
        time.sleep(0.2)
        assert desk.wait(0.1).states() == ["finished"]


@pytest.mark.parametrize(
    "text",
    ['{"status": "id', "[]", "\xff", "[" * 100_000, '{"sessionId": "other", "status": "idle"}']
    + ['{"sessionId": "s1", "status": "idle", "procStart": "1"}'] * (sys.platform == "linux"),
    ids=lambda text: ascii(text[:25]),
)
def test_a_damaged_or_foreign_session_file_gives_the_time_outs(session_file, desk, text):
    session_file.path.write_bytes(text.encode("latin-1"))
    assert desk.send("UserPromptSubmit").wait(14 * MINUTE).states() == ["working"]
    desk.wait(2 * MINUTE)
    becomes(desk, "idle")


def test_codexs_transcript_gives_context_limits_and_a_failure(desk, tmp_path):
    path = tmp_path / "rollout.jsonl"
    add_row(path, desk.now - 9, payload={"type": "task_complete", "error": {"message": "of the turn before"}})
    assert desk.send("UserPromptSubmit", "codex", transcript_path=str(path)).wait(1).states() == ["working"]
    info = {"last_token_usage": {"total_tokens": 50}, "model_context_window": 200}
    limits = {"primary": {"used_percent": 82.0, "window_minutes": 300, "resets_at": desk.now + HOUR}}
    add_row(path, desk.now, payload={"type": "token_count", "info": info, "rate_limits": limits})
    add_row(path, desk.now, payload={"type": "task_complete", "error": {"message": "refused"}})
    becomes(desk, "error")
    data = desk.sim.report().data
    assert (data["agents"][0]["context_used"], data["agents"][0]["rate_limit_used"]) == (0.25, 0.82)
    assert data["agents"][0]["rate_limit_resets_at"] == data["limits"][0]["resets_at"] is not None


def test_copilots_events_show_an_answer_and_esc(process, desk, tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    path = tmp_path / "session-state" / "s1" / "events.jsonl"
    path.parent.mkdir(parents=True)
    desk.send("PreToolUse", "copilot", pid=process.pid)
    desk.send("Notification", "copilot", notification_type="permission_prompt", tool_name="")
    assert desk.states() == ["approval"]
    for kind, state in (("permission.completed", "working"), ("abort", "interrupted")):
        add_row(path, desk.wait(1).now, type=kind)
        becomes(desk, state)
    desk.wait(1).send("Notification", "copilot", notification_type="permission_prompt", tool_name="")
    assert desk.states() == ["approval"]
    add_row(path, desk.wait(1).now, type="permission.completed", data={"result": {"kind": "cancelled"}})
    becomes(desk, "interrupted")


@linux_only
def test_ten_runs_at_rest_are_not_looked_at_until_something_happens(session_file, desk, monkeypatch):
    reads, read = [], watcher.read_trace
    monkeypatch.setattr(watcher, "read_trace", lambda source: reads.append(source) or read(source))
    looks, stamp_of = [], watcher.stamp_of
    monkeypatch.setattr(watcher, "stamp_of", lambda source: looks.append(source) or stamp_of(source))
    for name in ("_ACTIVE_SECONDS", "_RESTING_SECONDS"):
        monkeypatch.setattr(watcher, name, 0.01)
    for number in range(10):
        desk.send("SessionStart", session_id=str(number))
    wait_for(lambda: desk.states() and len(reads) >= 10)
    desk.wait(MINUTE).wait(MINUTE)
    assert len(looks) == 10
    session_file.path.with_name("another.json").touch()
    for _ in range(6):
        desk.wait(MINUTE)
    assert (len(reads), desk.focus_questions) == (10, 0)
    session_file("idle", desk.now)
    wait_for(lambda: len(reads) > 10)


def test_a_death_is_told_although_the_file_ends_with_an_earlier_turns_esc(
    process, desk, tmp_path, monkeypatch
):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    path = tmp_path / "session-state" / "s1" / "events.jsonl"
    path.parent.mkdir(parents=True)
    desk.send("PreToolUse", "copilot", pid=process.pid)
    add_row(path, desk.wait(1).now, type="abort")
    becomes(desk, "interrupted")
    monkeypatch.setattr(watcher, "time", SimpleNamespace(time=lambda: desk.now + 1, sleep=time.sleep))
    assert desk.wait(1).send("UserPromptSubmit", "copilot", pid=process.pid).states() == ["working"]
    process.kill()
    becomes(desk, "error")
