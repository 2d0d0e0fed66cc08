"""`tidelamp awake`."""

import time
from contextlib import suppress
from datetime import datetime

from ...core.engine.report import Json
from ...core.errors import InputError, TidelampError
from ...core.features.catalogue import all_parts
from ...core.features.power.awake import AWAKE_FOR, MODE
from ...core.formats.text import one_line
from ...core.formats.times import DAY, MINUTE, local_clock
from ...core.formats.typed_times import NotATimeError, parse_minutes
from ...core.store.settings_file import choose_setting
from ...core.system.folders import Folders
from ..service.client import ask
from ..service.live import current_report
from .command import Command
from .output import tell
from .parser import Parser

_LONGEST_MINUTES = DAY // MINUTE
_PATIENCE_SECONDS = 15  # a service that hangs is waited for several times


def configure(parser: Parser) -> None:
    parser.add_argument("what", nargs="?", metavar="agents|off|MINUTES|WHEN", help="without it, say which")
    parser.add_json()
    parser.examples("tidelamp awake agents", "tidelamp awake 90", "tidelamp awake off")


def run(command: Command) -> None:
    folders, mode = command.folders, command.settings().get(MODE)
    word = None if command.what is None else command.what.strip().lower()
    if word in MODE.choices:
        if word != mode:
            choose_setting(folders, MODE.key, word or mode, all_parts())
        _ask_for(folders, 0)
    elif word is not None and not _ask_for(folders, _minutes(word)):
        raise TidelampError("only a running tray can keep the machine awake; start it with: tidelamp")
    status = _settled_status(folders)
    state = status["power"]["awake"]
    if word and state["problem"]:
        raise TidelampError(f"cannot keep the machine awake: {state['problem']}")
    command.answer(state, _in_words(state, running=status["running"]))
    if state["mode"] != "off" and not status["running"]:
        tell("The tray is not running, so nothing is held; start it with: tidelamp")


def _minutes(word: str) -> float:
    with suppress(NotATimeError):
        if minutes := parse_minutes(word, time.time(), _LONGEST_MINUTES):
            return minutes
    raise InputError(f"say agents, off or some minutes, or a time like 17:00, not '{one_line(word, 40)}'")


def _ask_for(folders: Folders, minutes: float) -> bool:
    return ask(folders, {"do": "click", "action": [AWAKE_FOR, str(minutes)]}) is not None


def _settled_status(folders: Folders) -> Json:
    """Once the system has answered."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while "why_not" in (status := current_report(folders).data).get("power", {}).get("awake", ()):
        state = status["power"]["awake"]
        is_asking = status["running"] and state["wanted"] and not (state["held"] or state["obstacle"])
        if not is_asking or time.monotonic() > deadline:
            return status
        time.sleep(0.1)
    raise TidelampError("the running tray is too old to keep the machine awake; restart it")


def _in_words(state: Json, *, running: bool) -> str:
    spans = ["while agents work"] if state["mode"] == "agents" else []
    if state["until"]:
        spans.insert(
            0, f"until {local_clock(datetime.fromisoformat(state['until']).timestamp(), time.time())}"
        )
    if not spans:
        return "Keep awake: off."
    now = f"It is held awake now. {state['caveat'] or ''}" if state["held"] else ""
    if running and not now:
        now = f"It may sleep now: {state['why_not']}."
    return f"Keep awake: {', and '.join(spans)}. {now}".strip()
