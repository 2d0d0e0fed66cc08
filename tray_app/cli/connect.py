"""`tidelamp connect`."""

from ...core.features.agents.catalogue import TARGETS
from ...core.features.agents.connect.targets import connect, disconnect
from ...core.features.agents.connect.user_files import LeftAloneError
from .command import Command
from .output import tell
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("target", choices=TARGETS, help="git means the repository here, else the active one")
    parser.add_argument("--remove", action="store_true", help="take the hooks out again")
    parser.examples("tidelamp connect claude-code", "tidelamp connect git --remove")


def run(command: Command) -> None:
    command.settings()
    try:
        tell((disconnect if command.remove else connect)(command.target, command.folders))
    except LeftAloneError as error:
        print(error.to_paste, flush=True)
        raise
