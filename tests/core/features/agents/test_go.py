"""Which runs `go` takes off the list."""

import pytest

from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents import go
from tidelamp.core.features.agents.runs import AgentsState, Reason, Run, RunState


def test_a_run_that_died_leaves_the_list_only_if_go_names_it(user, monkeypatch):
    dead = Run("qwen", "Qwen Code", "", "", RunState.WAITING, 0, reason=Reason.ERROR, died=True)
    runs = tuple(dead._replace(id=name, name=name) for name in ("billing", "webapp"))
    cleared = []
    monkeypatch.setattr(go, "mark_visited", lambda _, run: cleared.append(run.name))
    with pytest.raises(TidelampError, match="billing died"):
        go.go_to_run(AgentsState(listed=runs), user.folders, "")
    assert cleared == ["billing"]


def test_a_run_that_died_on_another_machine_is_named_and_dismissed(user, monkeypatch):
    dead = Run("qwen", "Qwen Code", "", "", RunState.WAITING, 0, name="billing", host="box", died=True)
    dismissed = []
    monkeypatch.setattr(go, "go_to_remote", lambda *_: pytest.fail("it has no terminal"))
    monkeypatch.setattr(go, "dismiss", lambda _, run: dismissed.append(run))
    with pytest.raises(TidelampError, match="billing on box died"):
        go.go_to_run(AgentsState(listed=(dead,)), user.folders, "")
    assert dismissed == [dead]
