"""`tidelamp uninstall`: take Tidelamp out of other programs' settings, while the command still exists."""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import TidelampError, describe
from ...core.features.agents.catalogue import TITLES
from ...core.features.agents.connect.git_link import GitLink
from ...core.features.agents.connect.known_repositories import known_repositories
from ...core.features.agents.connect.targets import disconnect
from ...core.features.history.erase import own_folders
from ...core.features.workspaces.workspaces import Workspaces
from ...core.text import count_of
from ..desktop.autostart.choose import login_item
from ..service.client import stop_tray
from .command import Command
from .output import tell
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.examples("tidelamp uninstall")


def run(command: Command) -> None:
    folders = command.folders
    failures: list[str] = []

    @contextmanager
    def step() -> Generator[None]:
        """One step's failure must not leave the rest in place."""
        try:
            yield
        except (TidelampError, OSError) as error:
            failures.append(describe(error))

    kept = [f"{folder}, which `tidelamp erase` empties" for folder in own_folders(folders)]
    with step():
        tell("Stopped the tray." if stop_tray(folders) else "The tray was not running.")
    with step():
        tell(_remove_login_item())
    for agent in TITLES:
        with step():
            tell(disconnect(agent, folders))
    with step():
        reached = (each for each in Workspaces(folders).all() if not each.private and each.is_available())
        kept += (f"your journal {each.journal}" for each in reached if os.path.exists(each.journal))
    with step():
        work_trees, out_of_reach = known_repositories(folders)
        for work_tree in work_trees:
            with step():
                if (link := GitLink(folders, work_tree)).is_connected():
                    tell(link.disconnect())
        kept += (f"any git hook in {path}, which is out of reach" for path in out_of_reach)

    tell("No data was deleted. Left in place:")
    by_hand = "whatever you set up by hand, such as a hook, an MCP server, a status bar or a hot key"
    for each in (*kept, by_hand, f"the program; to remove it, {_how_to_remove()}"):
        tell(f"- {each}")
    for failure in dict.fromkeys(failures):
        tell(f"Not done: {failure}")
    if failures:
        raise TidelampError(f"{count_of(len(set(failures)), 'step')} failed; mend that and run this again")


def _remove_login_item() -> str:
    item = login_item()
    was_there, other = item.stored_command() is not None, item.other_copy()
    item.turn_off()
    if not was_there:
        return "There was no login item."
    return f"Removed the login item {item.location()}" + (f", which started {other}." if other else ".")


def _how_to_remove() -> str:
    environment = Path(sys.prefix)
    if getattr(sys, "frozen", False):
        return "delete Tidelamp.app" if sys.platform == "darwin" else f"delete {Path(sys.executable).parent}"
    if (environment / "pipx_metadata.json").exists():
        return "run `pipx uninstall tidelamp`"
    if (environment / "uv-receipt.toml").exists():
        return "run `uv tool uninstall tidelamp`"
    if environment == Path("/usr/lib/tidelamp"):
        return "run `sudo apt remove tidelamp`"
    return f"run `{sys.executable} -m pip uninstall tidelamp`"
