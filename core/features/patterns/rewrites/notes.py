"""Drafts a function's one-line note, `@p parameters -> result ~e effects`, from its code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....formats.text import one_line
from ..parsing.sources import Source
from ..parsing.syntax import FUNCTIONS, Node, definition_of, enclosing_name, line_of, own_name, statements
from .findings import Finding

NOTATION = re.compile(r"^\W*?(?:@p|->|~e) ")
# This matches comments that a tool reads, which must be neither changed nor moved.
DIRECTIVE = re.compile(
    r"^#!|^///|coding[:=]|noqa|type:|pragma|pylint|pyright|mypy|ruff|fmt:|isort"
    r"|eslint|@ts-|prettier|istanbul|c8 ignore|copyright|licen[cs]e|spdx",
    re.IGNORECASE,
)
_EFFECTS_OF_CALLS = {
    "prints": r"print|pprint|console\.\w+|(?:sys|process)\.std(?:out|err)\.write",
    "logs": r"(?:.*\.)?_?(?:log|logger|logging|LOG|LOGGER)\.\w+|warnings\.warn",
    "uses files": r"open|shutil\.\w+|fs\..*|os\.(?:remove|rename|replace|mkdir|makedirs|listdir|unlink)"
    r"|.*\.(?:(?:read|write)_(?:text|bytes)|unlink|mkdir|touch)|(?:read|write)File(?:Sync)?",
    "uses the network": r"(?:requests|httpx|axios|socket)\.\w+|(?:.*\.)?urlopen|fetch",
    "runs programs": r"subprocess\.\w+|os\.(?:system|popen)|(?:child_process\..*|execSync|spawn)",
    "waits": r"(?:.*\.)?sleep|setTimeout|input",
    "exits": r"(?:sys|process)\.exit",
}
_MUTATORS = re.compile(
    r"(.+)\.(?:append|extend|insert|add|update|pop|remove|clear|sort|push|splice|shift|set|delete)"
)
_LONGEST_PART = 40


class Note(NamedTuple):
    parameters: str
    result: str
    effects: str

    def __str__(self) -> str:
        return " ".join(f"{mark} {text}" for mark, text in zip(("@p", "->", "~e"), self, strict=True) if text)


def undocumented(source: Source) -> Iterator[Node]:
    """Yield the named functions that have no note, and can take one on the line above."""
    lines = source.text.split("\n")
    for function in filter(own_name, source.functions()):
        definition = definition_of(function)
        above = lines[line_of(definition) - 2].strip() if line_of(definition) > 1 else ""
        binds_next_line = not source.language.is_python and above.startswith("/") and DIRECTIVE.search(above)
        if source.starts_line(definition) and not NOTATION.match(above) and not binds_next_line:
            yield function


def draft_note(function: Node) -> Note:
    parameters, body = _parameters(function), list(_own_nodes(function.field("body")))
    effects = dict.fromkeys(effect for node in body for effect in _effects(node, parameters))
    return Note(", ".join(parameters), _result(function, body), ", ".join(effects))


def note_finding(source: Source, function: Node, note: Note) -> Finding:
    """Return the finding that puts `note` in a comment above `function`."""
    place = Finding.at(source, [definition_of(function)])
    first_line = source.line_around(place.start, place.start)[1]
    place = place._replace(function=enclosing_name(function), before=first_line, trail="").identified("note")
    # In a file's first two lines, Python would take `encoding=name` in a comment for the file's encoding.
    text = re.sub(r"coding(?=[:=])", "coding ", str(note))
    after = f"{source.language.comment_mark} {text}\n{place.lead}{first_line}"
    return place._replace(pattern="note", title="One-line note", after=after)


def _own_nodes(node: Node | None) -> Iterator[Node]:
    """Yield `node` and all in it, except nested functions, which do nothing until they are called."""
    if node and node.kind() not in FUNCTIONS and node.kind() != "lambda":
        yield node
        for child in node.named_children():
            yield from _own_nodes(child)


def _parameters(function: Node) -> list[str]:
    """Return the parameters' names, without `self`. One that is unpacked is shown as `{...}` or `[...]`."""
    listed, single = function.field("parameters"), function.field("parameter")
    nodes = statements(listed) if listed else [single] if single else []
    heads = (re.match(r"[*.]*[\w$]+|[{\[]", (node.field("pattern") or node).text()) for node in nodes)
    names = ({"{": "{...}", "[": "[...]"}.get(head[0], head[0]) for head in heads if head)
    return [name for name in names if name not in ("self", "cls", "this")]


def _result(function: Node, body: list[Node]) -> str:
    """Describe the result by its declared type, or else by what the function yields or returns."""
    if declared := function.field("return_type"):
        return _short(declared.text().lstrip(": "))
    if yields := [node for node in body if node.is_named() and node.kind() in ("yield", "yield_expression")]:
        return _short(yields[0].text().replace("yield", "yields", 1))
    if body and not body[0].kind().endswith("block"):  # an arrow function's expression
        return _short(body[0].text())
    values = (value for node in body if node.kind() == "return_statement" for value in statements(node))
    described = dict.fromkeys(_short(value.text()) for value in values)
    return " | ".join(list(described)[:3]) + (" | ..." if len(described) > 3 else "") or "nothing"


def _effects(node: Node, parameters: list[str]) -> Iterator[str]:
    """Yield words for what one node does besides making a value, such as "prints"."""
    kind = node.kind()
    if kind in ("call", "call_expression") and (callee := node.field("function")):
        called = callee.text()
        yield from (effect for effect, calls in _EFFECTS_OF_CALLS.items() if re.fullmatch(calls, called))
        if mutator := _MUTATORS.fullmatch(called):
            yield from _changes(mutator[1], parameters)
    elif "assignment" in kind and (target := node.field("left")) and re.search(r"[.\[]", target.text()):
        yield from _changes(target.text(), parameters)
    elif kind in ("raise_statement", "throw_statement"):
        error = re.match(r"(?:raise|throw)\s+(?:new\s+)?([A-Z][\w.]*)", node.text())
        yield f"raises {error[1]}" if error else "raises"
    elif kind in ("global_statement", "nonlocal_statement"):
        yield from (f"changes {name.text()}" for name in statements(node))


def _changes(target: str, parameters: list[str]) -> Iterator[str]:
    """Yield "changes x" if `target` is part of a parameter or a field of the object."""
    owner = re.match(r"(?:(?:self|this|cls)\.)?[\w$#]+", target)
    if owner and ("." in owner[0] or owner[0] in parameters):
        yield f"changes {owner[0]}"


def _short(code: str) -> str:
    return one_line(" ".join(code.split()), _LONGEST_PART).replace("…", "...")
