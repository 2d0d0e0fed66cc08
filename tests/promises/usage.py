"""What a person does with a release, and so leaves behind for the next one."""

import json
import time

from support.waiting import wait_for

SETTINGS = """\
# Mine: crème brûlée
[alerts]
low_percent = 35  # an old battery
agent_waiting = false

[coherence.thresholds]
stirring = 0.01
coherent = 0.02
resonant = 0.03
"""
AGENT_FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
OWN_CLAUDE_SETTINGS = {
    "model": "mine",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true my own hook"}]}]},
    "statusLine": {"type": "command", "command": "echo 'my own line'"},
}
OWN_GIT_HOOK = '#!/bin/sh\necho ran >> "$HOME/own-hook-ran"\n'
LOGIN_ITEM = ".config/autostart/tidelamp.desktop"
LOOP = """\
def {name}(lines):
    rows = []
    for line in lines:
        if line.strip():
            rows.append(line.split("{name}"))
    return sorted(rows)
"""
REPEATED = "def f{0}(a):\n    b = a.open({0})\n    if b:\n        b.read()\n    a.close()\n"


OWN_FILE_AGENTS = {
    "copilot": ".copilot/hooks/tidelamp.json",
    "opencode": ".config/opencode/plugins/tidelamp.js",
}


def use_everything(laptop, format_version):
    laptop.unpack()
    laptop.set_charge(38)
    laptop.settings.parent.mkdir(parents=True)
    laptop.settings.write_text(SETTINGS, "utf-8")
    if format_version >= 2:
        _use_the_second_format(laptop)
    _keep_journals(laptop)
    _teach_patterns(laptop)
    _connect(laptop)
    _import_history(laptop)
    laptop.run("schedule", "add", "new-year", "0 0 1 1 *", "Stand up, señor")
    laptop.run("autostart", "on")
    _run_the_tray(laptop)
    # With the tray stopped, these stay in the spool.
    send_event(laptop, "codex", "PostToolUse", "spooled")
    send_event(laptop, "claude-code", "PermissionRequest", "asking")
    laptop.run("pulse", "the last one")


def installed_hook(laptop, agent, event):
    groups = agent_settings(laptop, agent)["hooks"][event]
    (command,) = [each["command"] for group in groups for each in group["hooks"] if "tidelamp" in str(each)]
    return command


def agent_settings(laptop, agent):
    return json.loads((laptop.home / AGENT_FILES[agent]).read_text("utf-8"))


def send_event(laptop, agent, event, project):
    """As the agent does it: through a shell, with the line that its settings hold."""
    payload = {"session_id": project, "cwd": f"/projects/{project}", "hook_event_name": event}
    command = installed_hook(laptop, agent, event)
    laptop.execute("sh", "-c", command, input=json.dumps(payload | {"tool_name": "Edit"}))


def show_status_line(laptop, project, percent):
    payload = {"session_id": project, "cwd": f"/projects/{project}"}
    payload["context_window"] = {"used_percentage": percent}
    command = agent_settings(laptop, "claude-code")["statusLine"]["command"]
    return laptop.execute("sh", "-c", command, input=json.dumps(payload)).stdout


def alerts_given(laptop):
    return [entry["name"] for entry in laptop.json("why", "--limit", "100") if entry["kind"] == "acted"]


def _use_the_second_format(laptop):
    """Store what the first release could not: pulses' copies, a one-off reminder and more agents' hooks."""
    for name, options in {"hidden": ["--keep-out-of-git"], "clobbered": [], "committed": []}.items():
        laptop.git("init", laptop.home / name)
        laptop.run("workspace", "add", *options, laptop.home / name)
        laptop.run("pulse", f"in {name}")
    laptop.git("-C", laptop.home / "committed", "add", "memory")
    laptop.git("-C", laptop.home / "committed", "commit", "-m", "Share the journal")
    (laptop.home / "clobbered/memory/pulse_log.md").write_text("An editor saved this over the pulse.\n")
    laptop.run("workspace", "use", "default")
    laptop.run("remind", "in 300 days", "Renew the lease")
    for agent in OWN_FILE_AGENTS:
        (laptop.home / OWN_FILE_AGENTS[agent]).parent.mkdir(parents=True)
        laptop.run("connect", agent)


def _keep_journals(laptop):
    laptop.run("pulse", "before any workspace")
    for name, options in {"secret": ["--private"], "drive": []}.items():
        (laptop.home / name).mkdir()
        laptop.run("workspace", "add", *options, laptop.home / name)
        laptop.run("pulse", f"in {name}")
    (laptop.home / "drive").rename(laptop.home / "unplugged")
    laptop.run("pulse", "kept for the drive")
    laptop.run("workspace", "add", laptop.project)
    laptop.run("--fossil", "--note", 'crème | "日本語" \\ 🌊', program="field-strength")


def _teach_patterns(laptop):
    for name in ("applied", "rejected"):
        (laptop.project / f"{name}.py").write_text(LOOP.format(name=f"{name}_rows"))
    # Two patterns fit this one, which gives `mutate` something to show.
    (laptop.project / "open.py").write_text(LOOP.format(name="open_rows").replace("sorted(rows)", "rows"))
    (laptop.project / "broken.py").write_text("def (:\n")
    (laptop.project / "same.py").write_text("".join(map(REPEATED.format, range(3))))
    ids = {each["path"]: each["id"] for each in laptop.json("patterns", "scan")["findings"]}
    laptop.run("patterns", "apply", "--yes", "--only", ids["applied.py"])
    laptop.run("patterns", "reject", ids["rejected.py"])


def _connect(laptop):
    laptop.git("init", "--initial-branch=main")
    hook = laptop.project / ".git/hooks/post-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(OWN_GIT_HOOK)
    hook.chmod(0o755)
    for file in AGENT_FILES.values():
        (laptop.home / file).parent.mkdir()
    (laptop.home / AGENT_FILES["claude-code"]).write_text(json.dumps(OWN_CLAUDE_SETTINGS))
    for name in (*AGENT_FILES, "git"):
        laptop.run("connect", name)
    laptop.git("commit", "--allow-empty", "-m", "Begin")


def _import_history(laptop):
    start = time.time() - 2 * 86400
    rows = [
        time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start + step * 240))
        + f",{100 - step * 0.6:.1f},discharging,4.5,50"
        for step in range(120)
    ]
    (laptop.home / "battery.csv").write_text("\n".join(["time,percent,state,watts,full_wh", *rows, ""]))
    laptop.run("battery", "import", laptop.home / "battery.csv")


def _run_the_tray(laptop):
    with laptop.tray():
        send_event(laptop, "claude-code", "PostToolUse", "drained")
        show_status_line(laptop, "drained", 42)
        laptop.set_charge(33)
        wait_for(lambda: laptop.json("clock") and alerts_given(laptop), 60, "the low battery alert")
        laptop.run("atmosphere", "storm")
        laptop.run("pause", "600")
