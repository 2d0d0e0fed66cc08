"""Implements `tidelamp battery` with its `until`, `replay` and `import`, and `tidelamp awake`."""

import json
import sys
import time
from argparse import SUPPRESS
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ...core.engine.view import Json
from ...core.errors import InputError, TidelampError
from ...core.features.battery.forecast.forecaster import Forecast, Forecaster
from ...core.features.catalogue import all_parts
from ...core.features.power import goal
from ...core.features.power.awake import AWAKE_FOR, MODE
from ...core.formats.text import count_of, one_line
from ...core.formats.times import DAY, MINUTE, iso_or_none, local_clock
from ...core.formats.typed_times import NotATimeError, parse_minutes
from ...core.store.settings_file import choose_setting
from ...core.system.folders import Folders
from ...core.system.locks import attempts
from ..history.progress import with_bar
from ..service.client import ask
from ..service.live import current_report
from .command import Command, Parser, tell, warn

_PATIENCE_SECONDS = 15  # The tray waits several times for a service that hangs.
_FILE_HELP = "CSV with a time and a percent in each row, or a log of UPower, battery-stats or batlog"
_WHEN_HELP = "17:00, 5pm or 2h; off stops watching; nothing asks again"


def configure(parser: Parser) -> None:
    examples = ("--json", "import --upower", "replay log.csv")
    parser.examples(*(f"tidelamp battery {each}" for each in examples))
    parser.add_json()

    until = parser.add_action("until", "say whether the battery lasts until a time, and watch that", _until)
    until.examples(*(f"tidelamp battery until {each}" for each in ("17:00", "2h --json", "off")))
    until.add_argument("when", nargs="*", metavar="WHEN", help=_WHEN_HELP)
    until.add_json(default=SUPPRESS)

    summary = "run a recorded log through the forecaster, storing nothing"
    replay = parser.add_action("replay", summary, _replay)
    replay.examples("tidelamp battery replay log.csv > forecasts.jsonl")
    replay.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    replay.add_argument("--all", action="store_true", help="also print the range, the rates and time to full")

    importer = parser.add_action("import", "add a recorded log to the history", _import)
    importer.examples("tidelamp battery import log.csv", "tidelamp battery import --upower")
    source = importer.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, metavar="FILE", nargs="?", help=_FILE_HELP)
    source.add_argument("--upower", action="store_true", help="UPower's history of this machine's battery")


def run(command: Command) -> None:
    report = command.report("battery", "power")
    command.answer(report.data["battery"], *report.labels("battery") or ["No battery"])


def _until(command: Command) -> None:
    """Set, end or look up the time that the tray watches, and say whether the battery lasts until then."""
    text, now = " ".join(command.when), time.time()
    is_off = text.strip().lower() == "off"
    until = goal.parse_until(text, now) if command.when and not is_off else None
    status = command.report("power").data
    battery = status["battery"]
    if not command.when:
        until = _seconds(status["power"]["needed"]["until"])
    elif is_off or battery["present"] is not False:
        with command.store() as store:
            store.save_state(goal.UNTIL_KEY, until)
        command.notify_tray()
        if until and not status["running"]:
            tell("The tray is not running; it will watch this once you start it: tidelamp")
    elif command.json:
        tell("This machine has no battery, so there is nothing to watch.")
    if not until:
        command.answer(goal.Reach().as_json(), "No time is being watched.")
        return
    sentences = (goal.verdict_in_words(battery, until, now), goal.draw_in_words(battery, until, now))
    answer = " ".join(f"{sentence}." for sentence in sentences if sentence)
    command.answer(goal.judge_reach(battery, until, now).as_json(), answer)


def _import(command: Command) -> None:
    from ...core.features.battery.logs import rows as logs  # it loads dateutil's parser

    command.settings()
    paths = logs.find_upower_logs() if command.upower else [command.file]
    if not paths:
        cause = f"{logs.UPOWER_FOLDER} has no readable history of this machine's battery as a whole"
        raise InputError(f"{cause}; name a file instead: tidelamp battery import FILE")
    with command.store() as store:
        for path in paths:
            rows = with_bar(logs.read_log(path, time.time()), one_line(path.name, 30))
            added, known, damaged = logs.import_rows(store, rows)
            if not added + known:
                needs = "a past date, a percent and any state in words: 2026-03-02T09:41:07Z,62,discharging"
                raise InputError(f"{path} has no usable rows; each needs {needs}")
            others = f"{known:,} already known, {damaged:,} damaged and skipped"
            print(one_line(f"{path.name}: {count_of(added, 'row')} added, {others}"))
    command.notify_tray()


def _replay(command: Command) -> None:
    from ...core.features.battery.logs.rows import read_log

    forecaster, in_full, rows = Forecaster(), command.all, read_log(command.file)
    damaged = first_damaged_line = 0
    for row in rows if sys.stdout.isatty() else with_bar(rows, "Replaying"):
        forecast = forecaster.observe(row.sample) if row.sample else Forecast()
        figures = forecast._asdict() if in_full else {"minutes_left": forecast.minutes_left}
        print(json.dumps({"time": iso_or_none(row.time), **figures}))
        if row.sample is None:
            damaged += 1
            first_damaged_line = first_damaged_line or row.line
    if damaged:
        warn(f"{count_of(damaged, 'damaged row')} skipped, the first on line {first_damaged_line}")


def configure_awake(parser: Parser) -> None:
    choices = "agents|off|MINUTES|WHEN"
    parser.add_argument("what", nargs="*", metavar=choices, help="leave it out to see what holds now")
    parser.add_json()
    parser.examples(*(f"tidelamp awake {each}" for each in ("agents", "90", "17:00", "off")))


def run_awake(command: Command) -> None:
    folders, mode = command.folders, command.settings().get(MODE)
    word = " ".join(command.what).strip().lower() if command.what else None
    if word and word in MODE.choices:
        if word != mode:
            choose_setting(folders, MODE.key, word, all_parts())
        _set_timer(folders, 0)
    elif word is not None and not _set_timer(folders, _minutes(word)):
        raise TidelampError("only a running tray can keep the machine awake; start it with: tidelamp")
    status = _settled_status(folders)
    state = status["power"]["awake"]
    if word and state["problem"]:
        raise TidelampError(f"cannot keep the machine awake: {state['problem']}")
    command.answer(state, _awake_in_words(state, running=status["running"]))
    if state["mode"] != "off" and not status["running"]:
        tell("The tray is not running, so nothing is held; start it with: tidelamp")


def _minutes(word: str) -> float:
    with suppress(NotATimeError):
        if minutes := parse_minutes(word, time.time(), DAY // MINUTE):
            return minutes
    raise InputError(f"say agents, off or some minutes, or a time like 17:00, not '{one_line(word, 40)}'")


def _set_timer(folders: Folders, minutes: float) -> bool:
    """Ask the tray to keep the machine awake for that long, and return whether a tray answered."""
    return ask(folders, {"do": "click", "action": [AWAKE_FOR, str(minutes)]}) is not None


def _settled_status(folders: Folders) -> Json:
    """Return the status once the system has granted or refused the hold, or patience has run out."""
    status: Json = {}
    for _ in attempts(_PATIENCE_SECONDS, 0.1):
        status = current_report(folders, "machine", "agents", "power").data
        state = status["power"]["awake"]
        if not (status["running"] and state["wanted"]) or state["held"] or state["obstacle"]:
            break
    return status


def _awake_in_words(state: Json, *, running: bool) -> str:
    spans = ["while agents work"] if state["mode"] == "agents" else []
    if until := _seconds(state["until"]):
        spans.insert(0, f"until {local_clock(until, time.time())}")
    if not spans:
        return "Keep awake: off."
    now = f"It may sleep now: {state['why_not']}." if running else ""
    now = f"It is held awake now. {state['caveat'] or ''}" if state["held"] else now
    return f"Keep awake: {', and '.join(spans)}. {now}".strip()


def _seconds(iso: str | None) -> float | None:
    return datetime.fromisoformat(iso).timestamp() if iso else None
