"""`tidelamp go` where there is nowhere to go."""

import pytest

from support.agents import payload
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents import go
from tidelamp.core.features.agents.runs import AgentsState, Run, RunState


def test_it_says_why_not_and_where_the_run_is(user, tmp_path):
    assert "no agent is running" in user.run("go", expect=1).stderr
    (folder := tmp_path / "orbit").mkdir()
    user.run("hook", "--agent", "codex", input=payload("PermissionRequest", cwd=str(folder)))
    (run,) = user.json("status")["agents"]
    assert f"'billing'; there is {run['id']} orbit" in user.run("go", "billing", expect=1).stderr
    for wanted in ((), ("orbit",), (run["id"],)):
        (line,) = user.run("go", *wanted, expect=1).stderr.splitlines()
        assert "cannot go to Codex" in line
        assert line.endswith(f"it is in {folder}")


def test_a_run_is_dismissed_until_it_next_reports(user):
    def ask(project):
        user.run("hook", input=payload("PermissionRequest", session_id=project, cwd=f"/src/{project}"))

    def listed():
        return [run["project"] for run in user.json("status")["agents"]]

    for project in ("orbit", "billing", "webapp"):
        ask(project)
    assert "Dismissed billing" in user.run("go", "--dismiss", "Billing").stderr
    user.run("go", "--dismiss")
    assert listed() == ["webapp"]
    ask("billing")
    assert sorted(listed()) == ["billing", "webapp"]


def test_a_lost_host_is_named_and_passed_over_without_an_attempt(folders, monkeypatch):
    tried = []
    monkeypatch.setattr(go, "go_to_remote", lambda host, _: tried.append(host))
    lost, there = (
        Run("codex", "Codex", "s", "orbit", state, 0, id=f"00000001@{host}", host=host)
        for host, state in (("lost", RunState.UNKNOWN), ("box", RunState.WORKING))
    )
    with pytest.raises(TidelampError, match="lost is out of reach"):
        go.go_to_run(AgentsState(listed=(lost,)), folders, "")
    assert "lost is out of reach" in go.go_to_run(AgentsState(listed=(lost, there)), folders, "")
    assert tried == ["box"]


def test_twin_runs_are_offered_by_their_names_even_if_their_ids_are_numbers(user):
    for number in (1, 2):
        user.run("hook", "--agent", "mine", input=payload("Stop", session_id=number, cwd="/src/orbit"))
    assert user.run("go", "billing", expect=1).stderr.endswith(" orbit 2\n")
