from tidelamp.core.activity.spool import Spool
from tidelamp.core.agents.reports import LimitReport, Usage
from tidelamp.core.formats.times import HOUR


def headline(desk):
    return next(row.label for row in desk.wait().sim.view().menu if row.key == "agents")


def test_the_submenu_names_a_run_unless_the_headline_has_said_it_all(desk):
    assert headline(desk.send("SessionStart")) == "No agent at work"
    assert desk.sim.labels("agents")[0].startswith("Claude Code is idle in orbit")
    assert headline(desk.send("PermissionRequest")).startswith("Claude Code needs approval in orbit")
    assert desk.sim.labels("agents")[0] == "Go to its terminal"
    desk.send("UserPromptSubmit", "codex").wait()
    assert [label.partition(" in ")[0] for label in desk.sim.labels("agents")[:2]] == [
        "Claude Code needs approval",
        "Codex is working",
    ]


def test_esc_ends_a_stuck_runs_badge(desk):
    for _ in range(6):
        desk.send("PreToolUse").send("PostToolUseFailure")
    assert ("seems stuck" in headline(desk), desk.badge()) == (True, True)
    assert ("was interrupted" in headline(desk.send("Interrupt")), desk.badge()) == (True, False)


def test_the_headline_says_when_a_limit_has_ended_a_turn(desk):
    spool = Spool(desk.folders.data)
    spool.append(Usage(desk.now, "claude-code", "s1", limits=(LimitReport(300, 0.97, desk.now + HOUR),)))
    assert headline(desk) == "Claude Code's 5-hour limit 97%"
    assert headline(desk.send("StopFailure", error="rate_limit")).endswith("5-hour limit reached")
