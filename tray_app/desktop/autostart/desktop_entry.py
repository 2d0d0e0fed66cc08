"""The freedesktop.org desktop entry format, whose `Exec` has quoting of its own."""

import re

_GROUP = "[Desktop Entry]"
_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
# GLib looks for the program before it turns `%%` back into `%`, and `env` would misread a `=`.
_THROUGH_SHELL = ["sh", "-c", 'exec "$0" "$@"']


def parse_entry(text: str) -> dict[str, str]:
    """The main group's values, still escaped."""
    values: dict[str, str] = {}
    inside = False
    for line in map(str.strip, text.split("\n")):
        key, equals, value = line.partition("=")
        if line.startswith("["):
            inside = line.lower() == _GROUP.lower()
        elif inside and equals and not line.startswith("#"):
            values[key.strip()] = value.strip()
    return values


def format_entry(values: dict[str, str]) -> str:
    return "".join([f"{_GROUP}\n", *(f"{key}={value}\n" for key, value in values.items())])


def format_exec(command: list[str]) -> str:
    if "%" in command[0] or "=" in command[0]:
        command = _THROUGH_SHELL + command
    line = " ".join(map(_quote, command)).replace("%", "%%")
    return line.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t").replace("\r", "\\r")


def parse_exec(value: str) -> list[str]:
    line = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), value)
    words = re.findall(r""""((?:\\.|[^"\\])*)"|'([^']*)'|((?:\\.|[^ \t\n])+)""", line, re.DOTALL)
    command = [
        (single or re.sub(r"\\(.)", r"\1", double or bare)).replace("%%", "%")
        for double, single, bare in words
    ]
    return command[len(_THROUGH_SHELL) :] if command[: len(_THROUGH_SHELL)] == _THROUGH_SHELL else command


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w/.+-]+", word):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"'
