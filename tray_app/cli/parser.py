"""An argument parser whose complaints take one line."""

import argparse
from typing import Any, NoReturn

from ...core.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Abbreviated flags would stop working as soon as a similar flag was added.
        options.setdefault("allow_abbrev", False)
        options.setdefault("formatter_class", argparse.RawDescriptionHelpFormatter)
        super().__init__(**options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def examples(*lines: str) -> str:
    """A help page's epilog."""
    return "examples:\n" + "\n".join(f"  {line}" for line in lines)
