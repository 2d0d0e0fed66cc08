"""What a model is told. Without a worked example, small models answer a writing task with blanks."""

import json
from typing import Any, NamedTuple

LONGEST_NOTE_PART = 80
LONGEST_REASON = 160


class Prompt(NamedTuple):
    instruction: str
    fields: dict[str, Any]  # of the answer, as JSON Schema
    example: str = ""
    example_answer: dict[str, object] | None = None

    def messages(self, material: str) -> list[dict[str, str]]:
        shown = (
            [("user", self.example), ("assistant", json.dumps(self.example_answer))] if self.example else []
        )
        turns = [("system", self.instruction), *shown, ("user", material)]
        return [{"role": role, "content": content} for role, content in turns]


_NOTE_FIELDS = {
    name: {"type": "string", "maxLength": LONGEST_NOTE_PART} for name in ("parameters", "result", "effects")
}
_NOTE_FORM = (
    'Answer in JSON: "parameters" (what goes in), "result" (what comes out) and "effects" (what else '
    "happens, if anything). Use at most six words for each."
)
_NOTE: dict[str, object] = {
    "parameters": "path, text",
    "result": "bytes written",
    "effects": "replaces the file",
}

ABSTRACT = Prompt(
    "Rewrite the block as one named expression, or in as few statements as can be, in the same language. "
    'Keep its behaviour, its comments and the names that it assigns. Answer in JSON, as "code".',
    {"code": {"type": "string"}},
    "names = []\nfor user in users:\n    if user.active:\n        names.append(user.name)",
    {"code": "names = [user.name for user in users if user.active]"},
)
DOCUMENT = Prompt(
    f"Describe the function. {_NOTE_FORM}",
    _NOTE_FIELDS,
    "def save(path, text):\n    with open(path, 'wb') as file:\n        return file.write(text.encode())",
    _NOTE,
)
CONDENSE = Prompt(
    f"Condense the comment, which is from a program. {_NOTE_FORM}",
    _NOTE_FIELDS,
    "# Given a path and some text, this will go and replace the file at that path,\n"
    "# and afterwards it tells the caller how many bytes were written.",
    _NOTE,
)
JUDGE = Prompt(
    'Is the second version of the code easier to read than the first? Answer in JSON: "readability" from '
    '1 (much harder) through 3 (the same) to 5 (much easier), and a short "reason".',
    {
        "readability": {"type": "integer", "enum": [1, 2, 3, 4, 5]},
        "reason": {"type": "string", "maxLength": LONGEST_REASON},
    },
)
