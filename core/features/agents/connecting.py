"""Connecting from the menu, and what `doctor` says of it. It loads on demand, with `connect`."""

import time
from collections.abc import Iterator

from ...activity.spool import dropped_payloads
from ...engine.checks import Check, Verdict, ok_unless
from ...engine.clicks import Click
from ...formats.text import count_of
from ...formats.times import ago_in_words
from ...store.database import Store
from ...system.folders import Folders
from .catalogue import TARGETS
from .connect.targets import connect, connection_state, disconnect
from .connect.user_files import LeftAloneError


def checks(folders: Folders) -> Iterator[Check]:
    for target, title in TARGETS.items():
        connected, problem = connection_state(target, folders)
        subject, command = f"Hooks for {title}", f"`tidelamp connect {target}`"
        if not connected and not problem:
            yield Check(subject, Verdict.NOTE, f"not connected; {command} adds them")
        elif problem or target == "git":
            yield ok_unless(problem, subject, "connected")
        elif heard := _last_heard(target, folders):
            yield Check(subject, Verdict.OK, f"connected, and last heard {ago_in_words(time.time() - heard)}")
        else:
            advice = "restart it, let it trust the hooks if it asks, and send it a prompt"
            yield Check(subject, Verdict.NOTE, f"connected, but not heard from yet; {advice}")
    if dropped := dropped_payloads(folders):
        cause = (
            "over 16 MB, not JSON, or pushed out of a full spool; check the hook commands, and run the tray"
        )
        yield Check("Hooks", Verdict.PROBLEM, f"{count_of(dropped, 'payload')} dropped: {cause}")


def _last_heard(agent: str, folders: Folders) -> float | None:
    """Only an event shows that the agent runs the hooks that are in its settings."""
    with Store(folders.database, patience_seconds=2) as store:
        return store.query("SELECT max(time) FROM activity WHERE agent = ?", (agent,))[0][0]


def connect_or_remove(click: Click) -> None:
    target, folders, desktop, _ = click
    title, state = TARGETS[target], connection_state(target, folders)
    if not state.connected or state.problem:
        question = f"Add Tidelamp's hooks to {title}? They record tool names and times, never your text."
        if desktop.ask_yes_no(title, question, "Connect", "Cancel"):
            try:
                desktop.show_text(title, connect(target, folders))
            except LeftAloneError as error:
                desktop.show_text(title, f"{error}\n\n{error.to_paste}")
    elif desktop.ask_yes_no(title, f"{title} is connected. Remove the hooks?", "Remove", "Keep"):
        desktop.show_text(title, disconnect(target, folders))
