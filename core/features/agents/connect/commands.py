"""The commands that `connect` puts into other programs' files.

Those files may be shared with other machines, so a command holds no path of this one. It names a small script
below the home folder, and only that script says where Tidelamp and its data are. Without the script, a
command succeeds in silence. Each ends in a comment that marks it as ours.
"""

import re
import shlex
import sys

MARK = "added by tidelamp connect"
# Users' settings hold these names. They are the same on every system, and follow no variable.
LOCAL_FOLDER = ".local/state/tidelamp/hooks"
SCRIPT = f"{LOCAL_FOLDER}/tidelamp"
HOOK_WORDS = (
    f"{LOCAL_FOLDER}/command.txt"  # one word on each line, for callers that cannot run a shell script
)

# Git Bash may have another home folder than Windows has.
_RUN_SCRIPT = f'"$USERPROFILE"/{SCRIPT}' if sys.platform == "win32" else f"~/{SCRIPT}"
_WRITTEN_BY_HAND = re.compile(r"""tidelamp(\.exe)?['"]?\s+hook\b""")
_BEFORE_OWN_STATUS_LINE = " || cat; } | eval "


def unmarked_hook(agent: str) -> str:
    return f"{_RUN_SCRIPT} hook --agent {agent} >/dev/null 2>&1 || true"


def hook_command(agent: str, *, powershell: bool = False, translator: str = "") -> str:
    """Return the command for a hook. `translator` is a command that the payload goes through first."""
    pipe = f"{translator} | " if translator else ""
    if powershell:
        read = f'$program, $words = [IO.File]::ReadAllLines("$HOME/{HOOK_WORDS}")'
        command = f"try {{ {read}; {pipe}& $program $words --agent {agent} *> $null }} catch {{ }}; exit 0"
    else:
        command = pipe + unmarked_hook(agent)
    return f"{command} # tidelamp hook, {MARK}"


def status_line_command(own: str | None) -> str:
    """Return the status line. The user's `own` keeps its shell and input, with or without Tidelamp."""
    call = f"{_RUN_SCRIPT} statusline"
    if own is None:
        return f"{call} 2>/dev/null || true # {MARK}"
    return f"{{ {call} -- cat 2>/dev/null{_BEFORE_OWN_STATUS_LINE}{shlex.quote(own)} # {MARK}"


def is_ours(command: object) -> bool:
    return isinstance(command, str) and command.rstrip().endswith(MARK)


def runs_tidelamp(command: str) -> bool:
    return is_ours(command) or bool(_WRITTEN_BY_HAND.search(command))


def wrapped_status_line(command: str) -> str | None:
    """Return the user's own command inside one of ours. Raises `ValueError` if its quoting is broken."""
    _, wraps, quoted = command.partition(_BEFORE_OWN_STATUS_LINE)
    try:
        return " ".join(shlex.split(quoted, comments=True)) if wraps else None
    except ValueError:
        raise ValueError('the quotes in "statusLine.command" do not match') from None
