import asyncio
import os
import subprocess
import sys

from mcp import Client, StdioServerParameters, stdio_client

from support.user import SCRIPTS
from tidelamp.core.features.workspaces.workspaces import Workspaces
from tidelamp.tray_app.service.live import offered_actions


def converse(folder, *calls):
    """The real server's tools by name, and its result for each call, through the SDK's own client."""

    async def talk():
        command = str(SCRIPTS / "tidelamp")
        server = StdioServerParameters(command=command, args=["mcp"], env=dict(os.environ), cwd=folder)
        async with Client(stdio_client(server), read_timeout_seconds=60) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(talk())


def test_an_agent_reads_the_body_and_acts_through_it(user, tmp_path):
    workspace = Workspaces(user.folders).add(tmp_path)
    tools, results = converse(
        tmp_path,
        ("log_pulse", {"note": "the migration is done"}),
        ("pick_atmosphere", {"name": "storm"}),
        ("add_reminder", {"name": "review", "cron": "0 9 * * 1", "text": "Read the diff"}),
        ("request_action", {"name": "format_the_disk"}),
        ("body", {}),
    )
    assert [result.content[0].text for result in results if result.is_error] == []
    pulse, _, _, decision, body = (result.structured_content for result in results)
    assert {name: set(tool.input_schema["properties"]) for name, tool in tools.items()} == {
        "body": set(),
        "log_pulse": {"note", "workspace"},
        "pick_atmosphere": {"name"},
        "add_reminder": {"name", "cron", "text"},
        "request_action": {"name"},
        "check_repeats": {"since", "workspace"},
        "battery_until": {"when"},
        "recap": {"since", "workspace"},
    }
    assert set(offered_actions()) == {"ask_attention", "scan_patterns"}
    assert all(action in tools["request_action"].description for action in offered_actions())
    assert [(each["time"], each["note"]) for each in user.json("log")] == [
        (pulse["time"], "the migration is done")
    ]
    assert "storm" in user.run("atmosphere").stdout
    assert "Read the diff" in user.run("schedule", "list").stdout
    assert decision["granted"] is False
    assert decision["reason"]
    assert "minutes_left" in body["battery"]
    assert "charge" in body["beliefs"]
    assert "shares of processor time" in body["drain"]["meaning"]
    assert all(each["name"] and each["cpu_percent"] >= 1 for each in body["drain"]["programs"])
    assert body["felt"]["atmosphere"] == "storm"
    assert body["workspaces"] == [workspace.name]


def test_mistakes_and_other_folders_are_refused_in_words(user, tmp_path):
    _, results = converse(
        tmp_path,
        ("log_pulse", {"workspace": str(tmp_path)}),
        ("log_pulse", {"note": "x" * 4001}),
        ("pick_atmosphere", {"name": "joyful"}),
        ("add_reminder", {"name": "../outside", "cron": "* * * * *", "text": "x"}),
        ("add_reminder", {"name": "often", "cron": "whenever", "text": "x"}),
        ("log_pulse", {}),
    )
    *refused, in_default = results
    for result, cause in zip(refused, ("not a workspace", "4,000", "storm", "name", "cron"), strict=True):
        assert result.is_error
        assert cause in result.content[0].text
    assert in_default.structured_content["workspace"] == "default"
    assert list(tmp_path.iterdir()) == []


def test_without_the_extra_it_says_how_to_install_it(home):
    script = (
        "import sys; sys.modules['mcp'] = None; from tidelamp.tray_app.entry import main; sys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", script, "mcp"], capture_output=True, text=True, cwd=home)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "[mcp]" in line
