"""What a click does when it may block: on files, a dialog or a child process. Each runs on its own thread."""

import time
from collections.abc import Callable
from pathlib import Path

from ..core.engine.menu import joined
from ..core.errors import InputError, TidelampError
from ..core.features.agents.connect.targets import TARGETS, connect, connection_state, disconnect
from ..core.features.journal.losses import leave_out, restore_pulses
from ..core.features.journal.pulses import log_pulse, pulses_of_day_as_text
from ..core.features.journal.undo import undo_last_pulse
from ..core.features.workspaces.scan import Scan
from ..core.features.workspaces.workspaces import Workspace, Workspaces
from ..core.folders import Folders
from ..core.programs.children import run_child
from ..core.programs.launcher import console_command
from ..core.store.settings_file import change_setting, create_settings_file, load_settings
from ..core.text import count_of
from ..core.times import HOUR, local_clock
from .desktop import dialogs
from .desktop.autostart.choose import login_item
from .desktop.clipboard import copy_text
from .desktop.opener import open_path


class Errands:
    """Each public method is an action's name. It takes the action's argument, and may return a message."""

    def __init__(self, folders: Folders, latest_scan: Callable[[Workspace], Scan | None]) -> None:
        self._folders = folders
        self._latest_scan = latest_scan

    def pulse(self, note: str) -> str:
        workspace, now = Workspaces(self._folders).active(), time.time()
        settings = load_settings(self._folders.settings_file).settings
        logged = log_pulse(self._folders, workspace, note, settings, now, self._latest_scan(workspace))
        if logged.waiting:
            return f"Pulse of {local_clock(now, now)} kept until the journal can be written"
        return joined(f"Pulse logged at {local_clock(now, now)}", *logged.warnings[:1])

    def pulse_with_note(self, _: str) -> str | None:
        note = dialogs.ask_text("Log pulse", "What are you doing?")
        if note is None:
            return None
        try:
            return self.pulse(note)
        except InputError as error:
            dialogs.show_text("The pulse was not logged", f"{error}\n\n{note}")  # so the note is not lost
            return None

    def undo_pulse(self, path: str) -> str:
        now = time.time()
        undone = undo_last_pulse(self._folders, self._workspace(path), now)
        return f"Took back the pulse of {local_clock(undone.time, now)}"

    def restore_pulses(self, which: str) -> str:
        names, _, path = which.partition(" ")
        restored = restore_pulses(self._folders, self._workspace(path), time.time(), names.split(","))
        return f"Restored {count_of(len(restored), 'pulse')}"

    def leave_pulses_out(self, which: str) -> None:
        names, _, path = which.partition(" ")
        leave_out(self._folders, self._workspace(path), names.split(","))

    def copy_today(self, path: str) -> str:
        text = pulses_of_day_as_text(self._folders, self._workspace(path), time.time())
        if not text:
            return "No pulses today, so nothing was copied"
        copy_text(text)
        return f"Copied {count_of(len(text.splitlines()), 'pulse')}"

    def open_log(self, path: str) -> None:
        open_path(self._workspace(path).journal)

    def add_workspace(self, _: str) -> None:
        if folder := dialogs.ask_folder("Add a workspace"):
            Workspaces(self._folders).add(folder)

    def use_workspace(self, path: str) -> None:
        Workspaces(self._folders).use(path)

    def remove_workspace(self, path: str) -> str:
        return f"Removed {Workspaces(self._folders).remove(path).name}; its journal stays"

    def history(self, _: str) -> None:
        _run_command("history")

    def import_upower(self, _: str) -> str:
        _run_command("battery", "import", "--upower")
        return "Imported UPower's history"

    def scan_patterns(self, path: str) -> None:
        _run_command("patterns", "scan", path, "--background")

    def login(self, wanted: str) -> None:
        item = login_item()
        if wanted == "off":
            item.turn_off()
            return
        item.turn_on()
        if advice := item.advice():
            dialogs.show_text("Start at login", advice)

    def switch_on(self, key: str) -> None:
        change_setting(self._folders.settings_file, key, True)

    def switch_off(self, key: str) -> None:
        change_setting(self._folders.settings_file, key, False)

    def open_settings(self, _: str) -> None:
        create_settings_file(self._folders.settings_file)
        open_path(self._folders.settings_file)

    def connect(self, target: str) -> None:
        title = TARGETS[target]
        state = connection_state(target, self._folders)
        if not state.connected or state.problem:
            question = f"Add Tidelamp's hooks to {title}? They record tool names and times, never your text."
            if dialogs.ask_yes_no(title, question, "Connect", "Cancel"):
                dialogs.show_text(title, connect(target, self._folders))
        elif dialogs.ask_yes_no(title, f"{title} is connected. Remove the hooks?", "Remove", "Keep"):
            dialogs.show_text(title, disconnect(target, self._folders))

    def diagnose(self, _: str) -> None:
        dialogs.show_text("Diagnose", run_child([*console_command(), "doctor"], seconds=120).output)

    def _workspace(self, path: str) -> Workspace:
        return Workspaces(self._folders).at(Path(path))


def _run_command(*arguments: str) -> None:
    """In a child process, so that what it imports never stays in the tray."""
    finished = run_child([*console_command(), *arguments], seconds=HOUR)
    if finished.code:
        raise TidelampError(finished.complaint.rpartition("\n")[2] or f"`tidelamp {arguments[0]}` failed")
