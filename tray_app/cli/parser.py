"""The argument parser of all commands. Its error messages take one line."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from ...core.errors import InputError
from ...core.formats.text import one_line


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Abbreviated flags would stop working as soon as a similar flag was added.
        options.update(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)
        super().__init__(**options)
        self._verbs: Any = None

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")

    def examples(self, *lines: str) -> None:
        self.epilog = "examples:\n" + "\n".join(f"  {line}" for line in lines)

    def add_json(self, help: str = "print JSON", **options: Any) -> None:
        self.add_argument("--json", action="store_true", help=help, **options)

    def add_action(
        self, name: str, summary: str, perform: Callable[..., int | None] | None, called: str = "action"
    ) -> "Parser":
        """Add a subcommand. One is required, unless this parser has a default `perform` of its own."""
        required = not self.get_default("perform")
        shown = called.upper() if required else f"[{called.upper()}]"
        self._verbs = self._verbs or self.add_subparsers(dest=called, metavar=shown, required=required)
        added = self._verbs.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.set_defaults(perform=perform)
        return added


def number_from(low: float, high: float, *, whole: bool = False) -> Callable[[str], float]:
    """Return an argument type that accepts only numbers in that range."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            if low <= (number := float(text)) <= high and (number.is_integer() or not whole):
                return int(number) if whole else number
        wanted = f"a {'whole ' if whole else ''}number from {low:,} to {high:,}"
        raise argparse.ArgumentTypeError(f"must be {wanted}, not '{one_line(text, 40)}'")

    return parse
