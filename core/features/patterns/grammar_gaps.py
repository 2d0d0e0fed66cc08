"""Valid TypeScript that ast-grep's grammar cannot read.

The parser is given a stand-in of the same length, so that every position holds for the real text.
No rewrite takes text from a stand-in: each is checked against a strict parse of the real code.
"""

import re

from .languages import Language, Node, faults, parse_leniently, refuse_faults

# In each, the group is overwritten with that text, and spaces after it.
_STAND_INS = (
    (r"[^\s<(,=:?&|\[{;](?<!=>)\s*\n[ \t]*([ \t])<(?! )", ";"),  # a call signature on a new line
    (r"[<,]\s*(in +out|in|out) +(?!(?:extends|as|in|instanceof|satisfies)\b)[\w$]", " "),  # variance
    (r"\bexport +(type) +\*", " "),
    (r"\bimport +(defer) +\*", " "),
    (r"\bfrom +[\"'].*[\"'] +(with *\{[^{}\n]*\})", " "),
    (r"\b(import\([\"'][^\"'\n]*[\"']\))(?:\.[A-Z]|>)", "_"),  # as a type
    (r"\bfor *(?:await *)?\((await using|using) +[\w$]+ +of\b", "let"),
    (r"\b(?:static|override|private|protected|public) +(accessor) +[#\w$]", " "),
    (r"\bkeyof +(readonly) ", " "),
    (r"\(((?:any|string|number|boolean|object|symbol|unknown))\) *=>", "_"),  # as a parameter's name
    (r"[\w$](<\{[^`]{0,500}?\}>)`", " "),  # a tagged template's type argument
    (r"\n[ \t]*(in|instanceof)\??:", "_"),  # as a property's name
    (
        r"(?:\b(?:const|let|var|return) +|[=(?:] *|\n[ \t]*)(as|abstract)(?: *[=.,;)+]|[(\[\n])",
        "_",
    ),  # as a variable's
    (r"(&)(?![&#]|\w+;)(?=[^<>{}]{0,200}</)", "_"),  # in the text of JSX
)
# These hold no code that runs, so no rewrite depends on how they are read.
_TYPES = frozenset(
    {
        "interface_declaration",
        "type_alias_declaration",
        "ambient_declaration",
        "type_annotation",
        "type_parameters",
        "type_arguments",
        "object_type",
    }
)


def parse_script(text: str, language: Language) -> Node:
    """The tree of a JavaScript or TypeScript file, whose code outside types is free of syntax errors."""
    root = parse_leniently(text, language)
    if text.strip() and faults(root):
        for gap, filler in _STAND_INS:
            text = re.sub(gap, lambda match, filler=filler: _overwritten(match, filler), text)
        root = parse_leniently(text, language)
        refuse_faults(_faults_in_code(root))
    return root


def _faults_in_code(root: Node) -> list[Node]:
    return [
        fault
        for fault in faults(root)
        # A bracket that is never closed lets a type swallow the code after it.
        if fault.kind() == "}" or _TYPES.isdisjoint(outer.kind() for outer in fault.ancestors())
    ]


def _overwritten(match: re.Match[str], filler: str) -> str:
    head, tail = match.string[match.start() : match.start(1)], match.string[match.end(1) : match.end()]
    return head + (filler + re.sub(r"[^\n]", " ", match[1][len(filler) :])) + tail
