"""The programs' first lines. What must be quick branches off before any parser is imported."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from .agents.hook import run_hook

        return run_hook(arguments[1:])

    if arguments in (["status", "--format", "line"], ["status", "--format=line"]):
        from .service.prompt import print_line_from_tray

        if print_line_from_tray():
            return 0

    from .cli.guard import guarded

    if not arguments:
        import gc

        gc.disable()  # imports leave little garbage, so looking for it only delays the icon
        from .service.app import run_tray

        return guarded("tidelamp", run_tray)

    from .cli.main import run_command

    return guarded("tidelamp", lambda: run_command(arguments))


def field_strength() -> int:
    from .cli.field_strength import run_field_strength
    from .cli.guard import guarded

    return guarded("field-strength", lambda: run_field_strength(sys.argv[1:]))
