import json
import sys

import pytest

from support.agents import payload, runs
from tidelamp.core.agents.adapter import adapter_of

USAGE = payload(
    context_window={"used_percentage": 91},
    rate_limits={"five_hour": {"used_percentage": 23.5}, "seven_day": {"used_percentage": 60}},
)
ECHO = (sys.executable, "-c", "import sys; sys.stdout.write(sys.stdin.read() + sys.argv[1]); sys.exit(3)")


def test_it_records_usage_and_prints_nothing_of_its_own(user):
    assert user.run("statusline", input=USAGE).stdout == ""
    [run] = runs(user.folders)
    assert (run.project, run.context_used, run.rate_limit_used) == ("orbit", 0.91, 0.6)


@pytest.mark.parametrize("given", [USAGE, "not JSON"])
def test_the_users_command_gets_the_same_input_and_has_the_last_word(user, given):
    user.write_settings("not [toml")
    assert user.run("statusline", "--", *ECHO, "--help", input=given, expect=3).stdout == given + "--help"


def test_a_missing_command_is_named(user):
    assert "no-such-command" in user.run("statusline", "--", "no-such-command", input=USAGE, expect=2).stderr


@pytest.mark.parametrize("figure", [None, "91", True, -1, [91], 1e999])
def test_a_figure_that_is_none_is_unknown(figure):
    given = json.loads(payload(context_window={"used_percentage": figure}, rate_limits=figure))
    usage = adapter_of("claude-code").read_status_line(given, 0)
    assert (usage.context_used, usage.limits) == (None, ())
