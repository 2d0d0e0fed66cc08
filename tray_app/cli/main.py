"""Lists the commands, runs one, and turns its failure into one line on stderr and an exit code.

A command has a module of its name here, with `configure(parser)` and `run(command)`. Small ones share a
module, listed in `SHARED_MODULES`, and there those functions may be `configure_NAME` and `run_NAME`.
"""

import errno
import io
import os
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Any

from ...core.errors import TidelampError, describe
from ...core.formats.text import one_line
from ...core.migrations.mac_folders import move_earlier_folders
from ...core.version import VERSION
from .command import Command
from .parser import Parser

COMMANDS = {
    "status": "show what the menu shows",
    "pulse": "log a pulse in the journal",
    "log": "list pulses, oldest first",
    "recap": "show what happened in each project",
    "workspace": "add, list, switch or remove workspaces",
    "battery": "show the battery, or replay or import a recorded log",
    "drain": "show which programs are using the processor",
    "awake": "keep the machine awake while agents work, or for some minutes",
    "history": "open the history page",
    "export": "write all data as CSV, JSON or DuckDB",
    "erase": "delete everything that Tidelamp has stored",
    "clock": "show the cycle clock",
    "palette": "show the chain of 36 colours",
    "icon": "draw the icon for a given state",
    "beliefs": "show what Tidelamp believes about the machine",
    "situation": "show what currently holds, or replay signals",
    "why": "trace the latest actions back to their readings",
    "pause": "silence notifications for a while",
    "remind": "set a reminder that fires once",
    "schedule": "add, list, remove or trigger reminders",
    "atmosphere": "show or pick the look",
    "connect": "install the hooks for a coding agent or git",
    "go": "raise the terminal of the agent that needs you",
    "hook": "record one agent event from stdin",
    "statusline": "record an agent's context use, then run your own status line",
    "mcp": "serve the body tool over MCP",
    "patterns": "find repeated code and propose shorter forms",
    "autostart": "start at login: on, off or status",
    "doctor": "check the installation and say what to do about each problem",
    "self-test": "try the real tray with throw-away folders, and print a report to share",
    "uninstall": "take out all hooks and the login item, and stop the tray; it deletes no data",
    "completion": "print a shell completion script",
    "quit": "stop the running tray",
}

SHARED_MODULES = {
    "awake": ("awake", "drain"),
    "clock": ("clock", "atmosphere"),
    "connect": ("connect", "uninstall"),
    "history": ("history", "export", "erase"),
    "hook": ("hook", "statusline"),
    "icon": ("icon", "palette"),
    "pulse": ("pulse", "log"),
    "schedule": ("schedule", "remind"),
    "setup": ("autostart", "completion", "mcp", "quit"),
    "why": ("why", "beliefs"),
}


def _functions_of(command: str) -> tuple[Any, Any]:
    """Load a command's `configure` and `run`. A command that has only subcommands has no `run`."""
    shared = next((module for module, commands in SHARED_MODULES.items() if command in commands), None)
    module = import_module(f"{__package__}.{shared or command.replace('-', '_')}")
    suffix = f"_{command}" if hasattr(module, f"configure_{command}") else ""
    return getattr(module, f"configure{suffix}"), getattr(module, f"run{suffix}", None)


def build_parser(loaded: Collection[str]) -> Parser:
    """Return the parser. Only the `loaded` commands get their arguments, because imports take time."""
    parser = Parser(
        prog="tidelamp",
        description="A lamp for the menu bar. With no command, it runs the tray.",
    )
    parser.examples("tidelamp", 'tidelamp pulse "found the leak"', "tidelamp status --format line")
    parser.add_argument("--version", action="version", version=f"tidelamp {VERSION}")
    for name, summary in COMMANDS.items():
        configure, run = _functions_of(name) if name in loaded else (None, None)
        subparser = parser.add_action(name, summary, run, called="command")
        if configure:
            configure(subparser)
    return parser


def run_command(arguments: list[str]) -> int:
    command = build_parser(loaded=arguments[:1]).parse_args(arguments, Command())
    return command.perform(command) or 0


def run_program(program: str, arguments: list[str]) -> int:
    """Run `tidelamp` or `field-strength`, and return its exit code."""
    _prepare_streams()
    try:
        if arguments[:1] != ["self-test"]:  # which must leave the user's folders alone
            move_earlier_folders()
        if program == "field-strength":
            code = import_module(f"{__package__}.field_strength").run_field_strength(arguments)
        elif arguments:
            code = run_command(arguments)
        else:
            from ..service.app import run_tray  # no command needs all that the tray loads

            code = run_tray()
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return 130
    except (TidelampError, OSError) as error:
        if _is_closed_pipe(error):
            # The reader has stopped reading. Without this, Python would complain of it again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"{program}: {one_line(describe(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, TidelampError) else 1
    except MemoryError:
        pass  # it is reported below, once the traceback has released the memory
    print(f"{program}: out of memory; close other programs, or use a smaller file", file=sys.stderr)
    return 1


def _is_closed_pipe(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno == errno.EINVAL:  # how Windows reports it
        return sys.platform == "win32" and error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError)


def _prepare_streams() -> None:
    """Make sure that printing never fails for a missing stream or a character that cannot be encoded."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a windowless program on Windows has none
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
