"""The icon's level, colour and bolt, to show while the engine loads."""

import json
import os
import sqlite3
import threading
from contextlib import closing, suppress

from ...core.engine.icon_state import IconState
from ...core.features.battery.read import read_battery
from ...core.features.battery.reading import BatteryReading, State
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.store.schema import ENGINE_STATE
from ...core.system.folders import Folders

_PATIENCE_SECONDS = 0.25  # then it is hollow until the engine knows better


def first_icon(folders: Folders) -> IconState:
    readings = [BatteryReading()]
    reader = threading.Thread(target=lambda: readings.append(read_battery()), name="battery", daemon=True)
    reader.start()
    cycle = _saved_cycle(folders)
    reader.join(_PATIENCE_SECONDS)
    battery = readings[-1]
    percent = None if battery.percent is None else round(battery.percent)
    return IconState(cycle, percent, charging=battery.state is State.CHARGING)


def _saved_cycle(folders: Folders) -> int:
    """Not through `Store`: making, migrating or mending it is left to the engine, which reports that."""
    if not os.path.exists(folders.database):
        return 0
    with suppress(sqlite3.Error, ValueError, LookupError, TypeError, ArithmeticError):
        with closing(sqlite3.connect(folders.database, timeout=_PATIENCE_SECONDS)) as store:
            [saved] = store.execute("SELECT value FROM state WHERE key = ?", (ENGINE_STATE,)).fetchone()
        return int(json.loads(saved)["clock"]["cycle"]["cycle_id"]) % CYCLE_COUNT
    return 0
