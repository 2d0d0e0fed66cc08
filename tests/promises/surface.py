"""Asks an installed Tidelamp what it offers. A release and the working tree get the same questions."""

import csv
import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

_COMPLETION = re.compile(
    r"^_shtab_(tidelamp\w*?)_(option_strings|subparsers|choices)=\((.*)\)$", re.MULTILINE
)
# What a command needs beside --json. These two write, so they are asked last.
_WRITERS = {"pulse": "one-more", "patterns apply": "--yes"}
_NEEDS = {"battery until": "2h"}
_OTHER_JSON = [
    "clock --cycle 7 --json",
    "why --all --limit 100 --json",
    "log --workspace secret --json",
    "log --workspace default --json",
    "log --workspace drive --json",
    "log --since yesterday --grep CRÈME --json",
    "situation replay ../signals.jsonl --id Field_a --cpux CPUX_b --json",
    "battery replay ../battery.csv",
]
_SIGNAL = {
    "id": "S_1",
    "icId": "IC_door",
    "intention": {"id": "I_open"},
    "pulses": [{"phrase": "door open", "tv": "Y", "response": ["north"]}],
}
_FAILURES = ["doctor --strict", "pause soon", "schedule remove nothing", "battery import nothing.csv"]
_TOOL_CALLS = {
    "body": {},
    "log_pulse": {"note": "from an agent", "workspace": "secret"},
    "pick_atmosphere": {"name": "ember"},
    "add_reminder": {"name": "review", "cron": "0 9 1 1 *", "text": "Read the diff"},
    "request_action": {"name": "ask_attention"},
}
_INVENTED = "no_such_setting"
_SAMPLE_VALUES = ["[]", "false", "0.3", "50", '""']


def command_line(laptop):
    """Every program, command, flag and choice, by its place."""
    script = laptop.run("completion", "bash").stdout
    words = {
        f"{place} {kind}": re.findall(r"[^\s'\"]+", listed)
        for place, kind, listed in _COMPLETION.findall(script)
    }
    words["programs"] = sorted(each.name for each in laptop.install.scripts.iterdir())
    words["field-strength"] = re.findall(r"--[\w-]+", laptop.run("--help", program="field-strength").stdout)
    return words


def json_commands(words, command="tidelamp"):
    place = re.sub(r"\W", "_", command)
    if "--json" in words[f"{place} option_strings"]:
        yield command.removeprefix("tidelamp ")
    for name in words.get(f"{place} subparsers", []):
        yield from json_commands(words, f"{command} {name}")


def answers(laptop, words):
    """All that programs read, by the command that prints it. `words` is the release's command line."""
    (laptop.home / "signals.jsonl").write_text(json.dumps(_SIGNAL))
    readers = [
        f"{each} {_NEEDS.get(each, '')} --json".replace("  ", " ")
        for each in json_commands(words)
        if each not in _WRITERS
    ]
    in_turn = [line for line in readers if line.startswith("patterns")]  # each leaves a mark for the next
    together = [line for line in readers + _OTHER_JSON if line not in in_turn]

    def ask(line):
        finds_repeats = line.startswith("patterns check")
        return _parsed(laptop.run(*line.split(), expect=int(finds_repeats)).stdout)

    said = _exports(laptop) | status_bars(laptop, words) | _side_by_side(ask, together)
    said |= {line: ask(line) for line in in_turn}
    said["field-strength"] = _parsed(laptop.run(program="field-strength").stdout)
    said["exit codes"] = _side_by_side(
        lambda line: laptop.run(*line.split(), expect=None).returncode, _FAILURES
    )
    said |= mcp_answers(laptop)
    return said | {f"{each} --json": laptop.json(*each.split(), more) for each, more in _WRITERS.items()}


def status_bars(laptop, words):
    """Of a format that is text for people, only that it is printed."""
    formats = words["tidelamp_status___format choices"]
    printed = _side_by_side(lambda name: laptop.run("status", "--format", name).stdout, formats)
    return {
        f"status --format {name}": json.loads(text) if text.startswith("{") else bool(text.strip())
        for name, text in printed.items()
    }


def _side_by_side(ask, questions):
    with ThreadPoolExecutor(3) as pool:
        return dict(zip(questions, pool.map(ask, questions), strict=True))


def _parsed(text):
    """JSON or JSON Lines."""
    try:
        return json.loads(text)
    except ValueError:
        return list(map(json.loads, text.splitlines()))


def _exports(laptop):
    import duckdb

    folder, database = laptop.home / "exported", laptop.home / "exported.duckdb"
    laptop.run("export", "--format", "csv", "--out", folder)
    laptop.run("export", "--format", "duckdb", "--out", database)
    with duckdb.connect(database, read_only=True) as opened:
        columns = opened.sql("SELECT table_name, column_name, data_type FROM information_schema.columns")
        typed = {f"{table}.{column}": kind for table, column, kind in columns.fetchall()}
    headers = {
        file.stem: next(csv.reader(file.read_text("utf-8-sig").splitlines())) for file in folder.glob("*.csv")
    }
    whole = json.loads(laptop.run("export", "--format", "json", "--out", "-").stdout)
    return {"export json": whole, "export csv": headers, "export duckdb": typed}


def mcp_answers(laptop):
    with _mcp_server(laptop) as ask:
        tools = {tool["name"]: tool["inputSchema"] for tool in ask("tools/list", {})["tools"]}
        said = {"mcp tools": {}}
        for name, schema in tools.items():
            types = {argument: each.get("type") for argument, each in schema["properties"].items()}
            said["mcp tools"][name] = {"arguments": types, "required": " ".join(schema.get("required", []))}
        for name, arguments in _TOOL_CALLS.items():
            result = ask("tools/call", {"name": name, "arguments": arguments})
            assert not result.get("isError"), f"{name}: {result}"
            said[f"mcp {name}"] = result["structuredContent"]
    return said


@contextmanager
def _mcp_server(laptop):
    """Spoken to directly, because the SDK's client would follow the SDK's server into a newer protocol."""
    numbers = count()
    with laptop.process(laptop.command("mcp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, parameters):
            send(id=(number := next(numbers)), method=method, params=parameters)
            reply = next((each for each in map(json.loads, server.stdout) if each.get("id") == number), {})
            assert "result" in reply, f"{method}: {reply}"
            return reply["result"]

        watchdog = threading.Timer(120, server.kill)
        watchdog.start()
        try:
            client = {"name": "test", "version": "1"}
            ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
            send(method="notifications/initialized")
            yield ask
        finally:
            watchdog.cancel()


def setting_names(laptop):
    """A release answers an unknown key with the names that its table has."""
    names, asked = [], [""]
    while asked:
        report = _doctor_on(laptop, [f"{prefix}{_INVENTED} = 1" for prefix in asked])
        tables = dict(re.findall(rf"([\w.]*){_INVENTED} is not a setting; here there are: ([\w, ]+)", report))
        names += [prefix.rstrip(".") for prefix in asked if prefix not in tables]
        asked = [f"{prefix}{name}." for prefix, listed in tables.items() for name in listed.split(", ")]
    return names


def setting_verdicts(laptop, names):
    """Whether each `name = value` passes without complaint. A known name refuses a list by that name."""
    verdicts = {}
    for value in _SAMPLE_VALUES:
        report = _doctor_on(laptop, [f"{name} = {value}" for name in names])
        named = {word.rstrip(".") for word in re.findall(r"[\w.]+", report)}
        verdicts |= {f"{name} = {value}": name not in named for name in names}
    return verdicts


def _doctor_on(laptop, lines):
    laptop.settings.write_text("\n".join(lines))
    return "\n".join(finding["text"] for finding in laptop.json("doctor"))


def python_api(laptop):
    script = Path(__file__).with_name("describe_api.py")
    return json.loads(laptop.execute(laptop.install.python, "-I", script).stdout)
