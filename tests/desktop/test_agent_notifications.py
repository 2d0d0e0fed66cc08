"""Agents' notifications in a real dunst, from the real hook."""

import subprocess

import pytest

from support.agents import payload
from support.desktop import private_desktop
from support.needs import linux_only
from support.waiting import wait_for

pytestmark = [pytest.mark.desktop, linux_only]


def test_two_requests_are_one_notification_which_goes_with_an_answer_and_a_kill(user):
    def displayed():
        return int(desktop.run("dunstctl", "count", "displayed").stdout)

    user.folders.data.mkdir(parents=True)
    (user.folders.data / "welcomed").touch()
    with private_desktop("xfce") as desktop, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        desktop.start("tidelamp")
        desktop.wait_for_icon()
        user.run("hook", input=payload("PermissionRequest"))
        user.run("hook", input=payload("PermissionRequest", session_id="s2", cwd="/billing", pid=agent.pid))
        wait_for(lambda: "needs approval in billing" in user.run("why").stdout)
        wait_for(lambda: displayed() == 1)
        user.run("hook", input=payload("PostToolUse"))
        assert [run["reason"] for run in user.json("status")["agents"]] == ["approval", None]
        assert displayed() == 1
        agent.kill()
        wait_for(lambda: displayed() == 0)
