import pytest

from tidelamp.core.activity.kinds import Kind, Outcome
from tidelamp.core.agents.events import EventKind as w
from tidelamp.core.agents.reports import AgentEvent, LimitReport, Usage
from tidelamp.core.features.agents.runs import runs_at
from tidelamp.core.features.agents.sessions import MAX_SESSIONS, load_sessions, save_sessions
from tidelamp.core.features.agents.turns import apply_event, apply_usage
from tidelamp.core.formats.times import HOUR, MINUTE
from tidelamp.core.system.identity import pid_namespace

NORMAL, INTERRUPTED, RECOVERY = (1, -1, 0), (-1, 0, 1), (0, 1, -1)


class Agent:
    def __init__(self):
        self.runs, self.now, self.happenings = {}, 1_800_000_000.0, []

    def says(self, what, tool="", call="", subagent="", after=1.0, session="s1"):
        self.now += after
        event = AgentEvent(self.now, "claude-code", session, what, "orbit", tool, call, subagent)
        self.happenings += apply_event(self.runs, event)
        return self

    def run(self, after=0):
        return runs_at(self.runs, self.now + after)[0]

    def calls(self):
        return [(each.name, each.outcome) for each, _ in self.happenings if each.kind is Kind.TOOL]

    def triads(self):
        return [triad for _, triad in self.happenings if triad]


@pytest.fixture
def agent():
    return Agent().says(w.PROMPTED)


def test_a_turn_goes_from_working_through_a_question_to_waiting(agent):
    began = agent.now
    run = agent.says(w.CALL_BEGAN, "Bash", "1").run()
    assert (run.title, run.project, run.state, run.since) == ("Claude Code", "orbit", "working", began)
    run = agent.says(w.ASKED, "Bash").run()
    assert (run.state, run.reason, run.since) == ("waiting", "approval", agent.now)
    assert agent.says(w.CALL_SUCCEEDED, "Bash", "1").run().state == "working"
    run = agent.says(w.TURN_ENDED).run()
    assert (run.state, run.reason) == ("waiting", "finished")
    assert runs_at(agent.says(w.SESSION_ENDED).runs, agent.now) == ()
    assert agent.calls() == [("Bash", Outcome.OK)]


def test_the_first_success_after_an_interrupt_is_the_recovery(agent):
    for what in (w.CALL_SUCCEEDED, w.CALL_INTERRUPTED, w.CALL_FAILED, w.CALL_SUCCEEDED, w.CALL_SUCCEEDED):
        agent.says(what, "Bash")
    assert agent.triads() == [NORMAL, INTERRUPTED, NORMAL, RECOVERY, NORMAL]


def test_an_interrupt_between_calls_is_one_triad(agent):
    assert agent.says(w.TURN_INTERRUPTED).says(w.TURN_INTERRUPTED).run().state == "interrupted"
    agent.says(w.PROMPTED).says(w.CALL_SUCCEEDED, "Read")
    assert agent.triads() == [INTERRUPTED, RECOVERY]


@pytest.mark.parametrize("next_event", [w.PROMPTED, w.AT_PROMPT, w.TURN_INTERRUPTED, w.SESSION_ENDED])
def test_a_call_left_open_with_no_stop_was_cancelled(agent, next_event):
    agent.says(w.CALL_BEGAN, "Bash", "1").says(next_event)
    assert agent.calls() == [("Bash", Outcome.INTERRUPTED)]
    assert agent.triads() == [INTERRUPTED]


def test_a_call_left_open_at_a_proper_stop_failed(agent):
    agent.says(w.CALL_BEGAN, "Bash", "1").says(w.TURN_ENDED)
    assert agent.calls() == [("Bash", Outcome.FAILED)]


def test_a_call_that_ends_after_it_was_given_up_is_not_counted_twice(agent):
    agent.says(w.CALL_BEGAN, "Edit", "1").says(w.TURN_ENDED).says(w.CALL_FAILED, "Edit", "1")
    assert (agent.calls(), agent.run().state) == ([("Edit", Outcome.FAILED)], "waiting")


def test_parallel_calls_and_subagents_are_not_taken_for_failures(agent):
    agent.says(w.CALL_BEGAN, "Grep", "1").says(w.CALL_BEGAN, "Edit", "2", subagent="a")
    agent.says(w.CALL_BEGAN, "Read", "3", after=30).says(w.CALL_SUCCEEDED, "Read", "3")
    agent.says(w.CALL_SUCCEEDED, "Grep", "1").says(w.TURN_ENDED).says(w.CALL_SUCCEEDED, "Edit", "2", "a")
    assert [outcome for _, outcome in agent.calls()] == [Outcome.OK] * 3
    assert agent.run().state == "waiting"


def test_a_question_stays_open_while_other_calls_finish(agent):
    agent.says(w.CALL_BEGAN, "Read", "1").says(w.CALL_BEGAN, "Bash", "2").says(w.ASKED, "Bash")
    agent.says(w.CALL_SUCCEEDED, "Read", "1").says(w.CALL_BEGAN, "Bash", "3", subagent="a")
    assert agent.run().reason == "approval"


def test_a_late_notification_does_not_reopen_an_answered_question(agent):
    agent.says(w.ASKED, "Bash").says(w.CALL_SUCCEEDED, "Bash", after=3)
    assert agent.says(w.STILL_ASKING, after=5).run().state == "working"
    assert agent.says(w.STILL_ASKING, after=60).run().reason == "approval"


def test_every_state_of_a_dead_agent_expires(agent):
    assert [agent.run(minutes * MINUTE).state for minutes in (14, 16)] == ["working", "idle"]
    agent.says(w.CALL_BEGAN, "Bash", "1")
    states = [agent.run(minutes * MINUTE).state for minutes in (14, 16, 31)]
    assert states == ["working", "interrupted", "idle"]
    agent.says(w.ASKED, "Bash")
    assert [agent.run(minutes * MINUTE).reason for minutes in (59, 61)] == ["approval", None]
    assert runs_at(agent.runs, agent.now + 3 * HOUR) == ()


def test_setting_the_clock_back_does_not_prolong_a_state(agent):
    assert agent.says(w.ASKED, "Bash").run(-HOUR).state == "idle"


def test_repeating_a_failure_is_stuck_until_it_works(agent):
    for _ in range(5):
        assert agent.run().stuck is None
        agent.says(w.CALL_SUCCEEDED, "Edit").says(w.CALL_FAILED, "Bash")
    assert agent.run().stuck == "Bash failed 5 times in the last 10 calls"
    assert agent.says(w.CALL_SUCCEEDED, "Bash").says(w.CALL_SUCCEEDED, "Bash").run().stuck is None


def test_varied_failures_and_monotonous_success_are_not_stuck(agent):
    for tool in ("Bash", "Read", "Grep", "Edit", "Glob") * 2:
        agent.says(w.CALL_FAILED, tool)
    assert agent.run().stuck is None
    for _ in range(20):
        agent.says(w.CALL_SUCCEEDED, "Read")
    assert agent.run().stuck is None


def test_usage_keeps_no_state_alive_and_a_rate_limit_resets(agent):
    later = agent.now + 20 * MINUTE
    apply_usage(
        agent.runs, Usage(later, "claude-code", "s1", "orbit", 0.91, (LimitReport(300, 0.5, later + 60),))
    )
    run = agent.run(20 * MINUTE)
    assert (run.state, run.context_used, run.rate_limit_used) == ("idle", 0.91, 0.5)
    assert agent.run(22 * MINUTE).rate_limit_used is None


def test_the_run_that_needs_approval_comes_first(agent):
    agent.says(w.TURN_ENDED, session="done").says(w.ASKED, "Bash", session="asks")
    assert [run.session for run in runs_at(agent.runs, agent.now)] == ["asks", "done", "s1"]


def test_runs_survive_the_store_and_are_bounded(agent, store):
    for number in range(100):
        agent.says(w.CALL_FAILED, "Bash", session=str(number))
    agent.says(w.CALL_FAILED, "Read").says(w.CALL_BEGAN, "Bash", "1").says(w.ASKED, "Bash")
    save_sessions(store, agent.runs, agent.now)
    loaded = load_sessions(store)
    assert len(loaded) == MAX_SESSIONS
    assert loaded["claude-code", "s1"] == agent.runs["claude-code", "s1"]


def test_a_request_outlasts_a_batch_of_short_runs(agent, store):
    agent.says(w.ASKED, "Bash")
    for number in range(MAX_SESSIONS):
        agent.says(w.TURN_ENDED, session=str(number))
    save_sessions(store, agent.runs, agent.now)
    assert runs_at(load_sessions(store), agent.now)[0].reason == "approval"


@pytest.mark.parametrize(
    ("name", "last", "pid", "listed"),
    [
        ("copilot", w.TURN_ENDED, 7, ["new"]),
        ("opencode", w.TURN_INTERRUPTED, 7, ["new"]),
        ("codex", w.TURN_ENDED, 7, ["new"]),
        ("codex", w.TURN_ENDED, 8, ["new", "old"]),
        ("opencode", w.ASKED, 7, ["new", "old"]),
        ("mine", w.TURN_ENDED, 7, ["new", "old"]),
    ],
)
def test_a_conversation_at_rest_leaves_when_its_process_begins_another(name, last, pid, listed):
    sessions, process = {}, {"start_ticks": "1", "pid_namespace": pid_namespace()}
    apply_event(sessions, AgentEvent(100, name, "old", last, "orbit", pid=7, **process))
    apply_event(sessions, AgentEvent(101, name, "new", w.PROMPTED, "orbit", pid=pid, **process))
    assert sorted(run.session for run in runs_at(sessions, 102)) == listed


def test_runs_saved_in_another_shape_are_forgotten(store):
    store.save_state("agent_runs", [{"shape": "other"}])
    assert runs_at(load_sessions(store), 0) == ()
