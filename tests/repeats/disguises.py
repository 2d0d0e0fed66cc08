"""Real functions, and disguised copies of them. It shares no code with the check."""

import re
import textwrap
from functools import partial
from typing import NamedTuple

from ast_grep_py import SgRoot

SUFFIXES = {"python": ".py", "javascript": ".js", "typescript": ".ts"}
LEAST_STATEMENTS, MOST_LINES = 5, 60
RUN_STATEMENTS = 6
_FUNCTIONS = {"python": ["function_definition"]}
_JS_FUNCTIONS = ["function_declaration", "method_definition", "function_expression"]
_SIMPLE = ("expression_statement", "lexical_declaration", "variable_declaration")
_BINDERS = re.compile(r"^(assignment|variable_declarator|for_statement|for_in_\w+|as_pattern_target)$")


class Function(NamedTuple):
    path: str
    line: int
    end_line: int
    language: str
    text: str  # on its own, at the left margin


def _nodes(node):
    yield node
    for child in node.named_children():
        yield from _nodes(child)


def _statements(node):
    return [
        each
        for each in _nodes(node)
        if (each.kind().endswith("_statement") or each.kind() in _SIMPLE)
        and each.named_children()[:1] != []
        and not (each.kind() in _SIMPLE and each.named_children()[0].kind() == "string")
    ]


def functions_in(folder, language):
    kinds = _FUNCTIONS.get(language, _JS_FUNCTIONS)
    for file in sorted(folder.rglob(f"*{SUFFIXES[language]}")):
        path = file.relative_to(folder).as_posix()
        if re.search(r"test|\.d\.ts$", path):
            continue
        for node in (
            SgRoot(file.read_text("utf-8"), language).root().find_all(any=[{"kind": k} for k in kinds])
        ):
            start, end = node.range().start, node.range().end
            if end.line - start.line > MOST_LINES or len(_statements(node)) < LEAST_STATEMENTS:
                continue
            if language == "python":
                text = textwrap.dedent(" " * start.column + node.text())
            else:
                prefix = "async " * any(child.kind() == "async" for child in node.children())
                text = f"{prefix}function copied{node.field('parameters').text()} {node.field('body').text()}"
            if not text.startswith(" "):
                yield Function(path, start.line + 1, end.line + 1, language, text + "\n")


def _parsed(text, language):
    return SgRoot(text, language).root().named_children()[0]


def _edited(text, edits):
    for node, new in sorted(edits, key=lambda edit: -edit[0].range().start.index):
        text = text[: node.range().start.index] + new + text[node.range().end.index :]
    return text


def renamed(text, language, random):
    """The function, its parameters and its variables. Comments go too."""
    function = _parsed(text, language)
    bound = {function.field("name").text()}
    for node in _nodes(function):
        if node.kind().endswith("parameters") and node.kind() != "type_parameters":
            targets = [(each.named_children() or [each])[0] for each in node.named_children()]
        else:
            targets = node.named_children()[:1] if _BINDERS.match(node.kind()) else []
        for target in targets:
            names = _nodes(target) if "pattern" in target.kind() else [target]
            bound |= {each.text() for each in names if each.kind() == "identifier"}
    names = {
        name: f"{random.choice(['item', 'value', 'data'])}_{random.randrange(10**6)}"
        for name in sorted(bound)
    }
    edits = []
    for node in _nodes(function):
        parent = node.parent()
        member = parent.field("attribute") or (parent.kind() == "keyword_argument" and parent.field("name"))
        if node.kind() == "comment":
            edits.append((node, ""))
        elif (
            node.kind() == "identifier"
            and node.text() in names
            and not (member and member.range() == node.range())
        ):
            edits.append((node, names[node.text()]))
        elif node.kind() == "shorthand_property_identifier" and node.text() in names:
            edits.append((node, f"{node.text()}: {names[node.text()]}"))
    return _edited(text, edits)


def _filler(language, random):
    name, n = random.choice(["orders", "ledger", "basket", "quota"]), random.randrange(1000)
    lines = [
        f"audit_{name}('step {n}')",
        f"{name}_{n} = stopwatch.elapsed() * {n}",
        f"tracer.note_{name}('reached', {n})",
        f"{name}_total += {n}",
    ]
    return random.choice(lines) + ("" if language == "python" else ";")


def _some_statement(text, language, random):
    simple = [each for each in _statements(_parsed(text, language)) if each.kind() in _SIMPLE]
    in_blocks = [each for each in simple if each.parent().kind() in ("block", "statement_block")]
    return random.choice(in_blocks) if in_blocks else None


def line_added(text, language, random):
    node = _some_statement(text, language, random) or _statements(_parsed(text, language))[0]
    return _edited(
        text, [(node, f"{_filler(language, random)}\n{' ' * node.range().start.column}{node.text()}")]
    )


def line_dropped(text, language, random):
    node = _some_statement(text, language, random)
    return _edited(text, [(node, "pass" if language == "python" else "")]) if node else text


def line_changed(text, language, random):
    node = _some_statement(text, language, random)
    return _edited(text, [(node, _filler(language, random))]) if node else text


def values_changed(text, language, random):
    """Two of its numbers and strings."""
    kinds = ("integer", "number", "string_content", "string_fragment")
    values = [each for each in _nodes(_parsed(text, language)) if each.kind() in kinds]
    chosen = random.sample(values, min(2, len(values)))
    return _edited(text, [(each, str(random.randrange(2, 999))) for each in chosen])


def run_inside_another(text, language, random, *, is_near=False):
    """Some of its statements in a row, between unrelated ones; None if it has too few."""
    body = [each for each in _parsed(text, language).field("body").named_children() if _statements(each)]
    run = body[random.randrange(1, len(body)) :] if len(body) > 1 else []
    for end in range(1, len(run) + 1):
        if sum(len(_statements(each)) for each in run[:end]) >= RUN_STATEMENTS + is_near:
            indent = " " * run[0].range().start.column
            header = text[: _parsed(text, language).field("parameters").range().end.index]
            opening, closing = (":\n", "") if language == "python" else (" {\n", "}\n")
            body = f"{indent}{text[run[0].range().start.index : run[end - 1].range().end.index]}\n"
            if is_near:
                edit = random.choice([line_added, line_dropped, line_changed])
                edited = edit(header + opening + body + closing, language, random)
                body = edited.removeprefix(header + opening).removesuffix(closing)
            lines = [f"{indent}{_filler(language, random)}\n" for _ in range(8)]
            return "".join([header, opening, *lines[:4], body, *lines[4:], closing])
    return None


# Each copy is renamed first.
DISGUISES = {
    "renamed": [],
    "added": [line_added],
    "dropped": [line_dropped],
    "changed": [line_changed],
    "mixed": [values_changed, line_dropped, line_added],
    "run": [run_inside_another],
    "near_run": [partial(run_inside_another, is_near=True)],
}


def disguised(function, disguise, random):
    text = renamed(function.text, function.language, random)
    for step in DISGUISES[disguise]:
        text = step(text, function.language, random)
    return text
