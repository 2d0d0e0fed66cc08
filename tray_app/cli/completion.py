"""`tidelamp completion`."""

import shtab

from .command import Command
from .main import COMMANDS, build_parser
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)
    parser.examples(
        "tidelamp completion bash > ~/.local/share/bash-completion/completions/tidelamp",
        "tidelamp completion zsh > ~/.zfunc/_tidelamp",
    )


def run(command: Command) -> None:
    print(shtab.complete(build_parser(loaded=COMMANDS), command.shell))
