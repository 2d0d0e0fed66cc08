"""`tidelamp connect`."""

from argparse import ArgumentParser, Namespace

from ...core.features.agents.catalogue import TARGETS
from ...core.features.agents.connect.left_alone import LeftAloneError
from ...core.features.agents.connect.targets import connect, disconnect
from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from .output import tell
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", choices=TARGETS, help="git means the repository here, else the active one")
    parser.add_argument("--remove", action="store_true", help="take the hooks out and restore what was there")
    parser.epilog = examples("tidelamp connect claude-code", "tidelamp connect git --remove")


def run(options: Namespace) -> None:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    try:
        tell((disconnect if options.remove else connect)(options.target, folders))
    except LeftAloneError as error:
        print(error.to_paste, flush=True)
        raise
