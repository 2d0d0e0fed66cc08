"""Reading what a model said. None of it is trusted."""

import ast
import builtins
import re
import textwrap
from contextlib import suppress
from typing import Any

from ....errors import InputError
from ....formats.json_input import parse_json
from ....formats.text import one_line
from ..guards.scopes import bound_name
from ..languages import UnparsableError, parse, parse_python, statements
from ..notes import Note
from ..sources import Source
from .client import WrongAnswerError
from .prompts import LONGEST_NOTE_PART, LONGEST_REASON

_FENCED = re.compile(r"```[\w+-]*\n(.*?)```", re.DOTALL)


def fields_of(answer: str) -> dict[str, Any]:
    """The JSON object in `answer`, even amid thoughts or fences; empty if there is none."""
    answer = answer.rpartition("</think>")[2]
    with suppress(InputError):
        return parse_json(answer[answer.find("{") : answer.rfind("}") + 1])
    return {}


def code_in(answer: str, source: Source) -> str:
    """Unindented code that parses, and that uses no name unknown to the file."""
    code = fields_of(answer).get("code")
    fenced = _FENCED.search(code if isinstance(code, str) else answer)
    if not fenced and not isinstance(code, str):
        raise WrongAnswerError(f"the model's answer holds no code: {one_line(answer, 80)}")
    code = textwrap.dedent((fenced[1] if fenced else str(code)).replace("\r\n", "\n")).strip()
    # What a diff cannot show must not get into a file.
    if not re.sub(r"[\n\t]", "", code).isprintable():
        raise WrongAnswerError("the model's code holds invisible characters")
    try:
        if not statements(parse(code, source.language)):
            raise WrongAnswerError("the model's answer holds no code")
    except UnparsableError as error:
        raise WrongAnswerError(f"the model's code does not parse ({error}): {one_line(code, 80)}") from None
    if source.language.is_python and (invented := _invented_names(code, source)):
        raise WrongAnswerError(f"the model's code uses {invented[0]}, which this file does not have")
    return code


def _invented_names(code: str, source: Source) -> list[str]:
    nodes = list(ast.walk(parse_python(code)))
    defined = {node.arg if isinstance(node, ast.arg) else bound_name(node) for node in nodes}
    known = defined.union(dir(builtins), re.findall(r"\w+", source.text))
    return [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in known]


def note_in(answer: str) -> Note:
    fields = fields_of(answer)
    texts = (fields.get(name) for name in Note._fields)
    parts = (" ".join(one_line(text).split()) if isinstance(text, str) else "" for text in texts)
    note = Note(*(part if any(map(str.isalnum, part)) else "" for part in parts))
    if not any(note) or not str(note).isprintable():
        raise WrongAnswerError(f"the model's answer is not a note: {one_line(answer, 80)}")
    if max(map(len, note)) > LONGEST_NOTE_PART:
        raise WrongAnswerError("the model's note is too long for one line")
    return note


def verdict_in(answer: str) -> tuple[int, str]:
    fields = fields_of(answer)
    readability = str(fields.get("readability"))
    if readability not in ("1", "2", "3", "4", "5"):
        raise WrongAnswerError(f"the judge's answer is not a mark from 1 to 5: {one_line(answer, 80)}")
    return int(readability), one_line(str(fields.get("reason", "")), LONGEST_REASON)
