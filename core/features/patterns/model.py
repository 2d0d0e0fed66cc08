"""Asks the model server that the user named to abstract, document, condense or judge code.

No answer is trusted: each is checked, and becomes a suggestion that needs its own yes.
"""

import builtins
import http.client
import ipaddress
import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from textwrap import dedent
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ...errors import InputError, TidelampError, describe
from ...formats.json_input import parse_json
from ...formats.text import one_line
from ...store.settings import Settings
from ...system.threads import in_background
from .feature import MODEL, MODEL_TIMEOUT, MODEL_URL
from .guards.site import bound_in, names_in
from .lessons import lesson_from_rewrite
from .parsing import syntax
from .parsing.sources import Source
from .parsing.syntax import Node, UnparsableError, line_of, statements
from .rewrites.findings import MODEL_DOUBT, Finding, Forgiven, judged, s_score
from .rewrites.notes import DIRECTIVE, NOTATION, Note, draft_note, note_finding

KEY_VARIABLE = "TIDELAMP_MODEL_KEY"
MAX_REPLY_BYTES = 1_000_000
MAX_TOKENS = 1024
_CHECK_SETTINGS = "check that the server runs, that patterns.model_url ends in /v1, and patterns.model"
_SET_SETTINGS = "set model_url and model under [patterns] in settings.toml"
_WAIT_LONGER = "raise patterns.model_timeout_seconds, or use a smaller model"
MAX_LINES = 200  # the most that a model is shown at once
WORDY = 20  # a comment with this many words is wordy
LONGEST_NOTE_PART = 80
LONGEST_REASON = 160
_FENCED = re.compile(r"```[\w+-]*\n(.*?)```", re.DOTALL)
_NOTE_FIELDS = {name: {"type": "string", "maxLength": LONGEST_NOTE_PART} for name in Note._fields}
_NOTE_FORM = (
    'Answer in JSON: "parameters" (what goes in), "result" (what comes out) and "effects" (what else '
    "happens, if anything). Use at most six words for each."
)
_NOTE = Note("path, text", "bytes written", "replaces the file")._asdict()


class Prompt(NamedTuple):
    """Holds what a model is told. Without a worked example, small models answer with blanks."""

    instruction: str
    fields: dict[str, Any]  # the answer's fields, in JSON Schema
    example: str = ""
    example_answer: dict[str, object] | None = None

    def messages(self, material: str) -> list[dict[str, str]]:
        shown = [("user", self.example), ("assistant", json.dumps(self.example_answer))]
        turns = [("system", self.instruction), *(shown if self.example else ()), ("user", material)]
        return [{"role": role, "content": content} for role, content in turns]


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


class WrongAnswerError(TidelampError):
    """Raised when the server works, but what the model said cannot be used."""


class ModelServer:
    """Talks to the OpenAI-compatible server in the settings. It uses no proxy and follows no redirect."""

    def __init__(self, settings: Settings) -> None:
        model_url, self.model = settings.get(MODEL_URL), settings.get(MODEL)
        if not model_url or not self.model:
            raise InputError(f"the model step is off; {_SET_SETTINGS}")
        try:
            self._url = urlsplit(model_url)
            self._host, self._port = self._url.hostname or "", self._url.port
            if not self._host:
                raise ValueError
        except ValueError:
            raise InputError("patterns.model_url is no address like http://localhost:11434/v1") from None
        self.address = self._url.netloc.rpartition("@")[2]
        self._timeout = settings.get(MODEL_TIMEOUT)
        self._headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{KEY_VARIABLE} holds characters that no key has; set it again")
            if self._url.scheme != "https" and not _is_loopback(self._host):
                remedy = f"start patterns.model_url with https://, or unset {KEY_VARIABLE}"
                raise InputError(f"{KEY_VARIABLE} would go to {self.address} unencrypted; {remedy}")
            self._headers["Authorization"] = f"Bearer {key}"

    @property
    def is_on_this_machine(self) -> bool:
        """Tell whether the code stays here. A local Ollama passes requests for its cloud models on."""
        return _is_loopback(self._host) and not self.model.strip().lower().endswith(("-cloud", ":cloud"))

    def ask(self, prompt: Prompt, material: str) -> str:
        """Return the model's answer, which it is asked to give as a JSON object with the prompt's fields."""
        schema = {"type": "object", "properties": prompt.fields, "required": list(prompt.fields)}
        answer = {"name": "answer", "strict": True, "schema": schema | {"additionalProperties": False}}
        request = {
            "model": self.model,
            "messages": prompt.messages(material),
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": answer},
        }
        status, reply = self._post(json.dumps(request).encode())
        with suppress(InputError, LookupError, TypeError):
            choice = parse_json(reply)["choices"][0]
            content = str(choice["message"]["content"])
            if choice.get("finish_reason") == "length":
                raise WrongAnswerError("the model's answer was cut off; try less code or a larger model")
            return content
        remedy = f"put its key in {KEY_VARIABLE}" if status in (401, 403) else _CHECK_SETTINGS
        raise TidelampError(f"{self.address} answered {status} ({one_line(reply, 160)}); {remedy}")

    def _post(self, body: bytes) -> tuple[int, str]:
        """Return the status and the text of the reply, within the time-out.

        A thread does the talking, because a socket's own time-out starts again with each byte.
        """
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        base = self._url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        path = f"{base}/chat/completions?{self._url.query}".removesuffix("?")

        def exchange() -> tuple[int, str]:
            try:
                with closing(kind(self._host, self._port or kind.default_port)) as connection:
                    connection.request("POST", path, body, self._headers)
                    response = connection.getresponse()
                    return response.status, response.read(MAX_REPLY_BYTES).decode("utf-8", "replace")
            except (OSError, http.client.HTTPException, ValueError) as error:
                cause = one_line(describe(error), 100)
                raise TidelampError(f"cannot talk to {self.address} ({cause}); {_CHECK_SETTINGS}") from None

        try:
            return in_background(exchange).result(self._timeout)
        except TimeoutError:
            cause = f"{self.address} did not answer within {self._timeout:g} s"
            raise TidelampError(f"{cause}; {_WAIT_LONGER}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def block_at(source: Source, first: int, last: int | None) -> list[Node]:
    """Return the whole statements on those lines. Without `last`, return the one that starts on `first`."""
    lines = source.text.split("\n")[first - 1 : last or first]
    filled = [number for number, line in enumerate(lines, first) if line.strip()]
    for block in syntax.of_kinds(source.root, source.language.blocks):
        nodes = [node for node in statements(block) if line_of(node) in filled]
        if nodes and line_of(nodes[0]) == filled[0] and source.starts_line(nodes[0]):
            _, end = syntax.lines_of(nodes[-1])
            if end - first < MAX_LINES and (not last or end == filled[-1]):
                return nodes
    remedy = f"choose some, up to {MAX_LINES} lines"
    raise InputError(f"those lines are not whole statements of one block; {remedy}")


def wordy_comments(source: Source) -> Iterator[Finding]:
    """Yield runs of full-line comments with many words, except licences and what tools read."""
    mark = source.language.comment_mark
    line_comments = (node for node in syntax.comments(source.root) if node.text().startswith(mark))
    own_line = filter(source.starts_line, line_comments)
    # On consecutive lines, a comment's line less its position in the list stays the same.
    for _, numbered in groupby(enumerate(own_line), key=lambda pair: line_of(pair[1]) - pair[0]):
        run = [node for _, node in numbered]
        protected = any(DIRECTIVE.search(node.text()) or NOTATION.match(node.text()) for node in run)
        words = sum(len(node.text().split()) - 1 for node in run)
        if words >= WORDY and len(run) <= MAX_LINES and not protected:
            yield Finding.at(source, run)


def abstract(server: ModelServer, source: Source, nodes: list[Node]) -> Finding:
    """Have the model rewrite the statements as one named expression."""
    block = Finding.at(source, nodes)
    code = code_in(server.ask(ABSTRACT, dedent(block.lead + block.before)), source)
    after = "\n".join(block.lead + line if line else "" for line in code.split("\n")).lstrip()
    draft = block._replace(pattern="model_abstract", title="Block to one expression", after=after)
    finding = _scored(source, draft)
    return finding._replace(teaches=lesson_from_rewrite(finding, nodes, source.language))


def document(server: ModelServer, source: Source, function: Node) -> Finding:
    """Have the model word a function's note. The parameters still come from the signature."""
    draft = draft_note(function)
    code = "\n".join(function.text().split("\n")[:MAX_LINES])
    said = note_in(server.ask(DOCUMENT, code))
    note = Note(draft.parameters, said.result or draft.result, said.effects or draft.effects)
    return note_finding(source, function, note)._replace(doubt=MODEL_DOUBT)


def condense(server: ModelServer, source: Source, comment: Finding) -> Finding:
    """Have the model turn a wordy comment into a one-line note."""
    note = note_in(server.ask(CONDENSE, dedent(comment.lead + comment.before)))
    after = f"{source.language.comment_mark} {note}"
    draft = comment._replace(pattern="model_comment", title="Wordy comment to a note", after=after)
    return _scored(source, draft, may_lose="comments")


def judge(server: ModelServer, finding: Finding) -> tuple[Finding, str]:
    """Return the finding with its score after the model has judged it, and the verdict in words."""
    material = f"First:\n{finding.lead}{finding.before}\n\nSecond:\n{finding.lead}{finding.after}"
    readability, reason = verdict_in(server.ask(JUDGE, material))
    verdict = f"the judge gives {readability} of 5" + (f": {reason}" if reason else "")
    return finding._replace(score=judged(finding.score, readability)), verdict


def _scored(source: Source, draft: Finding, may_lose: Forgiven = "") -> Finding:
    score = s_score(draft.before, draft.after, source.language, draft.lead, source.width, may_lose)
    if score == 0:
        raise WrongAnswerError("the model's answer is no shorter, or loses more in clarity than it saves")
    return draft.identified(draft.before, draft.after)._replace(score=score, doubt=MODEL_DOUBT)


def _fields_of(answer: str) -> dict[str, Any]:
    """Return the JSON object in `answer`, even amid thoughts or fences. It is empty if there is none."""
    answer = answer.rpartition("</think>")[2]
    with suppress(InputError):
        return parse_json(answer[answer.find("{") : answer.rfind("}") + 1])
    return {}


def code_in(answer: str, source: Source) -> str:
    """Return the answer's code, unindented. It must parse, and use no name unknown to the file."""
    code = str(_fields_of(answer).get("code", ""))
    fenced = _FENCED.search(code or answer)
    code = dedent((fenced[1] if fenced else code).replace("\r\n", "\n")).strip()
    # What a diff cannot show must not get into a file.
    if not re.sub(r"[\n\t]", "", code).isprintable():
        raise WrongAnswerError("the model's code holds invisible characters")
    try:
        if not statements(source.language.parse(code)):
            raise WrongAnswerError(f"the model's answer holds no code: {one_line(answer, 80)}")
    except UnparsableError as error:
        raise WrongAnswerError(f"the model's code does not parse ({error}): {one_line(code, 80)}") from None
    if source.language.is_python and (invented := _invented_names(code, source)):
        raise WrongAnswerError(f"the model's code uses {invented[0]}, which this file does not have")
    return code


def _invented_names(code: str, source: Source) -> list[str]:
    tree = syntax.parse_python(code)
    known = {*dir(builtins), *re.findall(r"\w+", source.text), *bound_in(tree)}
    return [name for name in names_in(tree) if name not in known]


def note_in(answer: str) -> Note:
    """Return the note in a model's answer. A part with no letter or digit, such as "-", counts as empty."""
    fields = _fields_of(answer)
    texts = (fields.get(name) for name in Note._fields)
    parts = (" ".join(one_line(text).split()) if isinstance(text, str) else "" for text in texts)
    note = Note(*(part if any(map(str.isalnum, part)) else "" for part in parts))
    if not 0 < max(map(len, note)) <= LONGEST_NOTE_PART or not str(note).isprintable():
        raise WrongAnswerError(f"the model's answer is not a short note: {one_line(answer, 80)}")
    return note


def verdict_in(answer: str) -> tuple[int, str]:
    """Return the judge's mark from 1 to 5, and its reason."""
    fields = _fields_of(answer)
    readability = str(fields.get("readability"))
    if readability not in ("1", "2", "3", "4", "5"):
        raise WrongAnswerError(f"the judge's answer is not a mark from 1 to 5: {one_line(answer, 80)}")
    return int(readability), one_line(str(fields.get("reason", "")), LONGEST_REASON)
