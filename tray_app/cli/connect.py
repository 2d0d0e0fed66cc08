"""`tidelamp connect` and `tidelamp uninstall`, which change other programs' settings."""

import os
from argparse import BooleanOptionalAction
from collections.abc import Generator, Iterator
from contextlib import contextmanager

from ...core.agents.adapter import AGENTS, DEFAULT_AGENT
from ...core.errors import TidelampError, describe
from ...core.features.agents.connect import hook_script, targets
from ...core.features.agents.connect.user_files import LeftAloneError
from ...core.features.history.erase import own_folders
from ...core.features.workspaces.registry import Workspaces
from ...core.formats.text import count_of
from ...core.migrations.hooks import copy_of
from ...core.system.folders import Folders
from ..agents.mcp_setup import register
from ..desktop.login_item import login_item
from ..service.client import stop_tray
from .away import connect_ssh
from .command import Command, Parser, tell

_TARGETS = [*targets.TARGETS, "ssh"]
_MCP_SERVER = "any MCP server named tidelamp; the agent removes it, as in `claude mcp remove tidelamp`"
_NEVER_REMOVED = (
    _MCP_SERVER,
    "whatever you set up by hand, such as a hook, a status bar or a hot key",
    "the program; its installer removes it, as in `pipx uninstall tidelamp` or `uv tool uninstall tidelamp`",
)


def configure_connect(parser: Parser) -> None:
    parser.add_argument("target", choices=_TARGETS, help="git means this or the active repository")
    parser.add_argument("host", nargs="?", metavar="HOST", help="after ssh: a machine whose runs to show too")
    parser.add_argument("--remove", action="store_true", help="take the hooks out, or stop following a host")
    parser.add_argument(
        "--check-repeats", action=BooleanOptionalAction, help="tell the agent of repeated code when it stops"
    )
    parser.add_argument("--mcp", action="store_true", help="also register Tidelamp's tools with the agent")
    parser.examples(
        f"tidelamp connect {DEFAULT_AGENT}", "tidelamp connect git --remove", "tidelamp connect ssh devbox"
    )


def run_connect(command: Command) -> None:
    command.settings()
    target, folders = command.target, command.folders
    if command.target == "ssh" or command.host is not None:
        connect_ssh(command)
        return
    try:
        if command.remove:
            tell(targets.disconnect(target, folders))
            if command.mcp:
                tell(f"Left in place: {_MCP_SERVER}.")
        else:
            tell(targets.connect(target, folders, command.check_repeats))
            if target != "git":
                tell(register(target) if command.mcp else "To give it Tidelamp's tools too, add --mcp.")
    except LeftAloneError as error:
        print(error.to_paste, flush=True)
        raise


def configure_uninstall(parser: Parser) -> None:
    parser.examples("tidelamp uninstall")


def run_uninstall(command: Command) -> None:
    """Take Tidelamp out of other programs' settings, while its command still exists."""
    folders = command.folders
    failures: list[str] = []

    @contextmanager
    def step() -> Generator[None]:
        """Note a step's failure and go on, so that it does not leave the rest in place."""
        try:
            yield
        except (TidelampError, OSError) as error:
            failures.append(describe(error))

    kept = [f"{folder}, with your data; see `tidelamp erase --help`" for folder in own_folders(folders)]
    with step():
        tell("Stopped the tray." if stop_tray(folders) else "The tray was not running.")
    with step():
        tell(_remove_login_item())
    with step():
        hook_script.remove_script()  # From here on, even a hook that cannot be found or changed does nothing.
    places = [targets.link_to(agent, folders).place for agent in AGENTS]
    with step():
        places += targets.find_places(folders)
    for place in dict.fromkeys(places):
        with step():
            if place.is_in_reach():
                tell(targets.link_at(place).disconnect())
                hook_script.forget(place)
            elif place in hook_script.remembered():
                kept.append(f"any hook in {place.path}, which is out of reach")
        if place.target != "git" and place.is_in_reach() and os.path.lexists(copy := copy_of(place.path)):
            kept.append(f"{copy}, an old copy of your settings that may hold keys")
    with step():
        kept += _left_in_workspaces(folders)

    tell("No data was deleted. Left in place:")
    for each in (*kept, *_NEVER_REMOVED):
        tell(f"- {each}")
    for failure in dict.fromkeys(failures):
        tell(f"Not done: {failure}")
    if failures:
        raise TidelampError(f"{count_of(len(set(failures)), 'step')} failed; mend that and run this again")


def _left_in_workspaces(folders: Folders) -> Iterator[str]:
    for each in Workspaces(folders).all():
        if not each.is_available():
            yield f"any git hook in {each.path}, which is out of reach"
        elif os.path.exists(each.journal):
            yield f"your journal {each.journal}"


def _remove_login_item() -> str:
    item = login_item()
    was_there = item.stored_command() is not None
    item.turn_off()
    return f"Removed the login item {item.location()}." if was_there else "There was no login item."
