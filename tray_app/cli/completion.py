"""`tidelamp completion`."""

from argparse import ArgumentParser, Namespace

import shtab

from .main import COMMANDS, build_parser
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)
    parser.epilog = examples(
        "tidelamp completion bash > ~/.local/share/bash-completion/completions/tidelamp",
        "tidelamp completion zsh > ~/.zfunc/_tidelamp",
    )


def run(options: Namespace) -> None:
    print(shtab.complete(build_parser(loaded=COMMANDS), options.shell))
