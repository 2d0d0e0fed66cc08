"""States that hooks alone would get wrong: those that a file or a process shows, and hooks out of order."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import permutations
from threading import Event

import pytest

from support.agents import activities
from support.needs import linux_only, posix_only
from support.waiting import wait_for
from tidelamp.core.agents.adapter import ORDER
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents import traces
from tidelamp.core.features.agents.feature import Agents
from tidelamp.core.features.agents.go import go_to_run
from tidelamp.core.features.agents.runs import AgentsState
from tidelamp.core.formats.times import HOUR, MINUTE
from tidelamp.core.system.launcher import console_command


def becomes(desk, *states):
    wait_for(lambda: desk.states() == list(states), what=f"the states {states}")


def add_row(path, at, **row):
    with path.open("a") as file:
        file.write(json.dumps({"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), **row}) + "\n")


def wait_until_watched(desk):
    wait_for(
        lambda: any(
            each.started for each in desk.wait().sim.engine.snapshot.of(AgentsState).terminals.values()
        )
    )


def names(desk):
    return [run.name for run in desk.sim.tick(0).runs]


@pytest.mark.parametrize("tasks", [[], [{"id": "w1", "type": "workflow", "status": "running"}]])
@pytest.mark.parametrize("rest", ["idle", "shell"])
def test_a_turn_has_finished_only_when_the_file_says_so(session_file, desk, tasks, rest):
    session_file("busy", desk.now)
    desk.send("UserPromptSubmit").wait(5).send("Stop", background_tasks=tasks).wait(HOUR)
    assert (desk.states(), desk.badge(), desk.notices()) == (["working"], False, [])
    session_file(rest, desk.now)
    becomes(desk, "finished")
    assert [notice.body for notice in desk.wait(3).notices()] == ["Claude Code worked for 1 h."]


def test_a_workflows_subagent_still_asks_after_the_main_turn(desk):
    desk.send("UserPromptSubmit").send("PermissionRequest", agent_id="helper")
    desk.send("Stop", background_tasks=[{"id": "w1", "type": "workflow", "status": "running"}])
    assert desk.states() == ["approval"]


def test_another_jobs_need_is_not_that_of_a_session_at_rest(session_file, desk):
    session_file("idle", desk.now)
    desk.send("Stop").send("Notification", notification_type="agent_needs_input")
    assert desk.states() == ["finished"]


def test_a_refused_prompt_begins_no_turn(session_file, desk):
    session_file("idle", desk.now)
    desk.send("UserPromptSubmit").wait().wait(3)
    becomes(desk, "interrupted")
    assert not desk.send("Notification", notification_type="idle_prompt").wait(MINUTE).badge()


def test_a_background_hook_may_report_a_finish_after_the_file(session_file, desk, monkeypatch):
    monkeypatch.setenv(ORDER, "100")
    desk.send("UserPromptSubmit").wait(1)
    session_file("idle", desk.now)
    assert desk.wait(0.3).wait(0.3).wait(0.3).states() == ["working"]
    assert desk.send("Stop").wait(5).states() == ["finished"]


def test_a_conversation_that_moves_into_the_daemon_is_one_run_shown_by_its_first_process(
    session_file, desk, process
):
    session_file("idle", desk.now, parkedJobId="job")
    desk.send("Stop")
    others = {
        "fork": (os.getpid(), {"jobId": "job", "name": "the prompt"}),
        "spare": (os.getppid(), {"spare": True}),
    }
    for session, (pid, fields) in others.items():
        said = {"sessionId": session, "status": "busy" if session == "fork" else "idle", **fields}
        session_file.path.with_name(f"{pid}.json").write_text(json.dumps(said))
        desk.send("SessionStart", session_id=session, pid=pid)
    becomes(desk, "working")
    [place] = desk.sim.engine.snapshot.of(AgentsState).terminals.values()
    assert (names(desk), place.pid, desk.badge()) == (["orbit"], process.pid, False)


@pytest.mark.parametrize(
    ("origin", "alone", "with_twin"),
    [("user", "own", "own"), ("derived", "orbit", "own"), ("auto", "orbit", "orbit")],
)
def test_the_agents_own_name_is_used_unless_it_tells_of_the_prompt(
    session_file, desk, origin, alone, with_twin
):
    session_file("busy", desk.now, name="own", nameSource=origin)
    becomes(desk.send("SessionStart"), "working")
    assert names(desk) == [alone]
    assert names(desk.send("SessionStart", "codex")) == [with_twin, "orbit 2"]


def test_an_agent_that_dies_at_work_is_told_and_leaves_once_seen(process, desk):
    desk.send("UserPromptSubmit", "mine", pid=process.pid).wait()
    process.kill()
    becomes(desk, "error")
    assert [notice.title for notice in desk.wait(3).wait(HOUR).notices()] == ["orbit died in mid-turn"]
    with pytest.raises(TidelampError, match="orbit died in mid-turn"):
        go_to_run(desk.sim.engine.snapshot.of(AgentsState), desk.folders, "")
    assert desk.states() == []


def test_an_agent_that_dies_while_it_asks_is_told(process, desk):
    desk.send("PermissionRequest", "mine", pid=process.pid).wait()
    process.kill()
    becomes(desk, "error")


@linux_only
def test_the_death_of_an_agent_that_outlived_its_shell_is_told(desk):
    script = f"{sys.executable} -c 'import time; time.sleep(60)' >/dev/null & echo $!"
    pid = int(subprocess.check_output(["sh", "-c", script], start_new_session=True))
    desk.send("UserPromptSubmit", "mine", pid=pid)
    wait_until_watched(desk)
    os.kill(pid, signal.SIGKILL)
    becomes(desk, "error")


def test_a_last_hook_may_outlive_its_agent(process, desk):
    desk.send("UserPromptSubmit", "mine", pid=process.pid).wait().wait()
    process.kill()
    process.wait()
    becomes(desk.send("Stop", "mine", pid=process.pid))


@pytest.mark.parametrize(("is_orderly", "states"), [(True, []), (False, ["error"])])
def test_a_one_shot_run_that_exits_before_its_last_hook_has_not_died(
    session_file, desk, process, is_orderly, states
):
    session_file("busy", desk.now)
    desk.send("UserPromptSubmit").wait().wait()
    if is_orderly:
        session_file.path.unlink()
    process.kill()
    becomes(desk, *states)


@pytest.mark.parametrize("fields", [{}, {"agent_id": "helper"}])
@pytest.mark.parametrize("late", ["PostToolUse", "PermissionRequest", "Stop"])
def test_a_hook_that_the_sessions_end_overtakes_does_not_bring_it_back(desk, monkeypatch, late, fields):
    def states_after(order, event, **fields):
        monkeypatch.setenv(ORDER, str(order))
        return desk.send(event, "codex", **fields).states()

    assert states_after(100, "UserPromptSubmit") == ["working"]
    assert states_after(102, "SessionEnd") == states_after(101, late, **fields) == []
    assert states_after(103, "UserPromptSubmit") == ["working"]


@linux_only
def test_an_agent_whose_terminal_is_closed_just_leaves(desk):
    script = f"{sys.executable} -c 'import time; time.sleep(60)' & echo $!; wait"
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE, start_new_session=True) as shell:
        desk.send("UserPromptSubmit", "mine", pid=int(shell.stdout.readline()))
        wait_until_watched(desk)
        os.killpg(shell.pid, signal.SIGHUP)
    becomes(desk)


@posix_only
def test_a_suspended_agent_is_not_working(process, desk):
    desk.send("UserPromptSubmit", "mine", pid=process.pid)
    for sent, state in ((signal.SIGSTOP, "suspended"), (signal.SIGCONT, "working")):
        process.send_signal(sent)
        becomes(desk, state)


@contextmanager
def codex_in_a_terminal(tmp_path, *arguments, idle_seconds=0):
    (tmp_path / "codex").write_text(
        "import os, sys, time\nos.open(sys.argv[1], os.O_RDWR)\nprint(flush=True)\ntime.sleep(60)"
    )
    ours, theirs = os.openpty()
    os.utime(theirs, (time.time() - idle_seconds,) * 2)
    command = [sys.executable, "codex", os.ttyname(theirs), *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        try:
            yield process
        finally:
            process.kill()
    os.close(ours)
    os.close(theirs)


@pytest.fixture
def codex(tmp_path):
    with codex_in_a_terminal(tmp_path) as process:
        yield process


def pids_after_a_prompt(user, folder):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(folder)}
    user.run("hook", "--agent", "codex", input=json.dumps(event))
    return [run["pid"] for run in user.json("status")["agents"]]


@linux_only
def test_of_two_codex_terminals_in_a_folder_the_one_that_was_typed_in_has_the_run(user, codex, tmp_path):
    with codex_in_a_terminal(tmp_path, idle_seconds=MINUTE):
        assert pids_after_a_prompt(user, tmp_path) == [codex.pid]


@linux_only
def test_two_codex_terminals_that_were_both_typed_in_are_not_guessed_between(user, codex, tmp_path):
    with codex_in_a_terminal(tmp_path):
        assert pids_after_a_prompt(user, tmp_path) == [None]


@linux_only
def test_codex_is_found_in_the_folder_that_its_flag_names(user, tmp_path):
    (tmp_path / "orbit").mkdir()
    with codex_in_a_terminal(tmp_path, "-C", "orbit") as process:
        assert pids_after_a_prompt(user, tmp_path / "orbit") == [process.pid]


@linux_only
@pytest.mark.parametrize(("words", "is_daemon"), [("exec", False), ("app-server --listen unix://", True)])
def test_a_codex_that_runs_its_own_hooks_is_not_taken_for_the_terminals(
    user, codex, tmp_path, words, is_daemon
):
    (program := user.home / "bin/codex").parent.mkdir(exist_ok=True)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(tmp_path)})
    hook = shlex.join([*console_command(), "hook", "--agent", "codex"])
    program.write_text(f"#!/bin/sh\necho '{event}' | sh -c {shlex.quote(f'{hook}; echo')}\nread -r _\n")
    program.chmod(0o755)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, *words.split()], **pipes, start_new_session=True) as process:
        process.stdout.readline()
        [run] = user.json("status")["agents"]
        assert run["pid"] == (codex if is_daemon else process).pid
    assert len(user.json("status")["agents"]) == is_daemon


@linux_only
def test_a_codex_run_leaves_with_its_terminal(user, codex, tmp_path):
    event = {"hook_event_name": "PermissionRequest", "session_id": "1", "cwd": str(tmp_path)}
    user.run("hook", "--agent", "codex", input=json.dumps(event))
    assert [run["pid"] for run in user.json("status")["agents"]] == [codex.pid]
    codex.kill()
    codex.wait()
    assert user.json("status")["agents"] == []


@linux_only
def test_a_process_that_is_found_after_the_sessions_end_does_not_bring_it_back(
    codex, desk, tmp_path, monkeypatch
):
    looked_up, may_answer, look_up = Event(), Event(), traces._only_process

    def look_up_late(*arguments):
        may_answer.wait()
        return look_up(*arguments)

    monkeypatch.setattr(traces, "_only_process", look_up_late)
    [agents] = (each for each in desk.sim.engine.features if isinstance(each, Agents))
    monkeypatch.setattr(agents._watcher, "_on_news", looked_up.set)
    monkeypatch.setenv(ORDER, "100")
    assert desk.wait(5).send("UserPromptSubmit", "codex", cwd=str(tmp_path)).states() == ["working"]
    may_answer.set()
    wait_for(looked_up.is_set)
    monkeypatch.setenv(ORDER, "101")
    assert desk.send("SessionEnd", "codex", cwd=str(tmp_path)).states() == []


def test_codex_asks_whether_to_carry_out_a_plan_even_if_its_hooks_come_late(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "_ACTIVE_SECONDS", 0.02)  # where the file is polled
    path = tmp_path / "rollout.jsonl"
    for row in ({"type": "item_completed", "item": {"type": "Plan"}}, {"type": "task_complete"}):
        add_row(path, desk.now, payload=row)
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        desk.send(event, "codex", transcript_path=str(path)).wait().wait()
    becomes(desk, "question")
    for row in ("task_started", "task_complete"):
        add_row(path, desk.now, payload={"type": row})
    becomes(desk.send("UserPromptSubmit", "codex").wait().wait().wait().wait().wait(), "working")
    assert desk.send("Stop", "codex").states() == ["finished"]


@pytest.mark.parametrize(("later", "state"), [([], "error"), ([{"type": "task_started"}], "working")])
def test_a_turn_may_fail_before_its_background_hook_reports_the_prompt(
    desk, tmp_path, monkeypatch, later, state
):
    monkeypatch.setenv(ORDER, "100")
    for row in ({"type": "task_complete", "error": {"message": "refused"}}, *later):
        add_row(path := tmp_path / "rollout.jsonl", desk.now, payload=row)
    desk.send("UserPromptSubmit", "codex", transcript_path=str(path))
    becomes(desk.wait().wait(3).wait(3), state)


def test_gemini_stays_one_run_when_a_fallback_to_another_model_changes_its_id(desk):
    path = "/home/me/.gemini/tmp/orbit/chats/session-2027-01-04T14-12-386f63f0.jsonl"
    for session, event in (("386f63f0-e620", "BeforeAgent"), ("671f6ced-8995", "AfterAgent")):
        desk.send(event, "gemini", session_id=session, transcript_path=path)
    assert desk.states() == ["finished"]


def test_the_limit_follows_a_change_of_login_but_not_a_resting_sessions_repeat(user):
    now, shown = time.time(), []
    for session, used, days in (("rests", 40, 1), ("works", 95, 6), ("rests", 40, 1), ("works", 10, 2)):
        limit = {"used_percentage": used, "resets_at": now + days * 24 * HOUR}
        user.run("statusline", input=json.dumps({"session_id": session, "rate_limits": {"seven_day": limit}}))
        shown += [each["used"] for each in user.json("status")["limits"]]
    assert shown == [0.4, 0.95, 0.95, 0.1]


def test_each_account_has_its_own_limits(user, home):
    for folder, used, days in ((".claude", 10, 6), ("work/.claude", 95, 2)):
        limit = {"used_percentage": used, "resets_at": datetime.now(UTC).timestamp() + days * 24 * HOUR}
        line = json.dumps({"session_id": folder, "rate_limits": {"seven_day": limit}})
        user.run("statusline", input=line, env=os.environ | {"CLAUDE_CONFIG_DIR": str(home / folder)})
    limits = [(limit["account"], limit["used"]) for limit in user.json("status")["limits"]]
    assert limits == [("", 0.1), (f"~/work{os.sep}.claude", 0.95)]


CALL = {"tool_use_id": "1"}
RACES = {
    "a start": ([("SessionStart", {}), ("UserPromptSubmit", {})], "working"),
    "a request": ([("UserPromptSubmit", {}), ("PreToolUse", CALL), ("PermissionRequest", {})], "approval"),
    "an automatic answer": (
        [("PreToolUse", CALL), ("PermissionRequest", {}), ("PostToolUse", CALL)],
        "working",
    ),
    "a quick turn": ([("PreToolUse", CALL), ("PostToolUse", CALL), ("Stop", {})], "finished"),
    "a quick error": ([("UserPromptSubmit", {}), ("StopFailure", {})], "error"),
    "a queued prompt": ([("Stop", {}), ("UserPromptSubmit", {})], "working"),
}


@pytest.mark.parametrize("race", RACES)
def test_background_hooks_give_one_state_in_whatever_order_they_arrive(desk, monkeypatch, race):
    events, expected = RACES[race]
    arrivals = list(permutations(enumerate(events)))
    for session, arrival in enumerate(arrivals):
        for order, (event, fields) in arrival:
            monkeypatch.setenv(ORDER, str(100 + order))
            desk.send(event, session_id=str(session), **fields)
    assert desk.states() == [expected] * len(arrivals)
    ends = sum(event == "PostToolUse" for event, _ in events)
    assert len(activities(desk.folders, "tool")) == ends * len(arrivals)
    monkeypatch.delenv(ORDER)


def test_process_ids_that_wrap_round_are_not_taken_for_late_hooks(desk, monkeypatch):
    for order, event in ((32_760, "UserPromptSubmit"), (310, "Stop")):
        monkeypatch.setenv(ORDER, str(order))
        desk.send(event)
    assert desk.states() == ["finished"]


IDLE = ("Notification", {"notification_type": "idle_prompt"})
FAILURE = [("PreToolUse", {}), ("PostToolUseFailure", {})]
STORIES = {
    "qwen: Esc at a request": ([("PermissionRequest", {}), IDLE], "interrupted"),
    "qwen: Esc while it thinks": ([IDLE], "interrupted"),
    "qwen: a finish": ([("Stop", {}), IDLE], "finished"),
    "qwen: an error": ([IDLE, ("StopFailure", {})], "error"),
    "qwen: a subagent": (
        [("Stop", {"background_tasks": [{"id": "a", "status": "running"}]}), IDLE],
        "working",
    ),
    "gemini: a request": (
        [("BeforeTool", {}), ("Notification", {"notification_type": "ToolPermission"})],
        "approval",
    ),
    "gemini: a question": ([("BeforeTool", {"tool_name": "ask_user"})], "question"),
    "gemini: a finish": ([("BeforeTool", {}), ("AfterTool", {}), ("AfterAgent", {})], "finished"),
    "claude-code: a sign-in": (
        [("Notification", {"notification_type": "elicitation_url_dialog"})],
        "question",
    ),
    "claude-code: a job's need": ([("Notification", {"notification_type": "agent_needs_input"})], "question"),
}


@pytest.mark.parametrize("story", STORIES)
def test_the_state_after(desk, story):
    agent, (events, expected) = story.partition(":")[0], STORIES[story]
    for event, fields in (("UserPromptSubmit", {}), *events):
        desk.send(event, agent, **fields)
    assert desk.states() == [expected]


@pytest.mark.parametrize("fields", [{"prompt": ""}, {}])
def test_qwens_prompts_within_a_turn_do_not_hide_that_it_is_stuck(desk, fields):
    for event, own in (*FAILURE, ("UserPromptSubmit", fields)) * 6:
        desk.send(event, "qwen", **own)
    assert [run.seems_stuck for run in desk.sim.tick(0).runs] == [True]


def test_geminis_transcript_shows_esc_and_an_error(desk, tmp_path):
    path = tmp_path / "chat.jsonl"
    path.touch()
    file = {"transcript_path": str(path)}
    desk.send("BeforeAgent", "gemini", **file).send("BeforeTool", "gemini", **file).wait(1)
    add_row(path, desk.now, type="info", content="Request cancelled.")
    becomes(desk, "interrupted")
    assert desk.send("AfterTool", "gemini", **file).states() == ["interrupted"]
    desk.send("BeforeAgent", "gemini", **file).wait(1).send("AfterAgent", "gemini", **file)
    add_row(path, desk.now, type="error", content="[API Error: refused]")
    becomes(desk, "error")
