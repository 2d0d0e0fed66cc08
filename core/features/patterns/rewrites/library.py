"""Loads the known patterns: those in `builtin.toml`, the user's own, and those learned in a workspace."""

import re
import textwrap
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from ....errors import InputError, describe
from ....formats.text import one_line
from ....formats.toml_input import parse_toml
from ....system.folders import Folders
from ..parsing.syntax import JAVASCRIPT, PYTHON, TYPESCRIPT, Language, UnparsableError
from ..parsing.variables import Uses
from ..state import Lesson
from .templates import HOLE, Template, compile_template, on_one_line, parse_template, reveal

MAX_BYTES = 1_000_000
USER_CAUTION = "it is your own pattern, and no guard checks it"
_ABSTRACTION_CAUTION = "it follows a model's rewrite that you accepted, and no guard checks it"
_LANGUAGES = {
    **dict.fromkeys(("python", "py", ""), PYTHON),
    **dict.fromkeys(("javascript", "js"), JAVASCRIPT),
    **dict.fromkeys(("typescript", "ts"), TYPESCRIPT),
}
_USER_KEYS = ("name", "language", "title", "replaces", "before", "after", "caution")
_DECLARATION = re.compile(r"(?:const |let )?\$\w+ = ")
_ASSIGNMENTS = ("assignment", "augmented_assignment")


@dataclass(frozen=True)
class Pattern:
    """Describes one rewrite. The head of `builtin.toml` explains its fields."""

    name: str
    before: str
    after: str
    language: Language = PYTHON
    title: str = ""
    replaces: str = ""
    requires: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    caution: str = ""
    step: str = ""  # "first" or "last", if it is only ever half of a combination
    parents: tuple["Pattern", ...] = field(
        default=(), repr=False
    )  # of a combination, with their holes renamed to its own
    helper: str = ""  # the function that `after` calls, if it was learned from a discovered shape
    places: tuple[str, ...] = ()  # where that shape was discovered, as `path:function`

    @cached_property
    def templates(self) -> tuple[Template, ...]:
        """Return a template for each statement of `before`, or one if it is a single expression."""
        found = tuple(map(compile_template, parse_template(self.before, self.language)))
        if len(found) == 1 and found[0].kind == "expression_statement" and not self.before.endswith(";"):
            inner = found[0].children
            if len(inner) == 1 and inner[0].kind not in _ASSIGNMENTS:
                return inner
        return found

    @cached_property
    def is_expression(self) -> bool:
        return self.templates[0].kind != parse_template(self.before, self.language)[0].kind()

    @cached_property
    def declaration(self) -> str:
        """Return the `$NAME = ` that both sides start with, or "". A rewrite keeps the code's own."""
        head = _DECLARATION.match(self.before)
        return head[0] if head and self.after.startswith(head[0]) else ""

    @property
    def signature(self) -> str:
        return signature_of(self.after)


def signature_of(template: str) -> str:
    """Return a template on one line, with its holes as lower-case names."""
    return HOLE.sub(lambda hole: hole[0].lstrip("$").lower(), on_one_line(template))


def user_patterns_file(folders: Folders) -> Path:
    return folders.config / "patterns.toml"


def load_library(folders: Folders) -> tuple[Pattern, ...]:
    """Return the built-in patterns and the user's own."""
    path = user_patterns_file(folders)
    try:
        with path.open("rb") as file:
            return builtin_patterns() + parse_user_patterns(file.read(MAX_BYTES + 1))
    except FileNotFoundError:
        return builtin_patterns()
    except OSError as error:
        raise InputError(f"cannot read your patterns: {describe(error)}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@cache
def builtin_patterns() -> tuple[Pattern, ...]:
    tables = tomllib.loads(Path(__file__).with_name("builtin.toml").read_text("utf-8"))["pattern"]
    for table in tables:
        table.update({key: tuple(table.get(key, ())) for key in ("requires", "guards")})
        table["language"] = _LANGUAGES[table.get("language", "python")]
    return tuple(Pattern(**table) for table in tables)


def learned_pattern(name: str, lesson: Lesson) -> Pattern | None:
    """Return the pattern for a stored lesson, or None if its code cannot be matched."""
    language, is_shape = _LANGUAGES.get(lesson.language, PYTHON), bool(lesson.places)
    pattern = Pattern(
        name,
        lesson.before,
        lesson.after,
        TYPESCRIPT if language is JAVASCRIPT else language,
        title=f"Known shape to {name}()" if is_shape else f"Block to one expression, as {name}",
        replaces="repeated_code" if is_shape else "accepted_abstraction",
        caution=f"no guard checks that {name}() does the same" if is_shape else _ABSTRACTION_CAUTION,
        helper=name if is_shape else "",
        places=tuple(lesson.places),
    )
    try:
        _check_sides(pattern)
    except InputError:
        return None
    uses = Uses(pattern.language, parse_template(pattern.before, pattern.language))
    assigned = filter(HOLE.fullmatch, map(reveal, sorted({*uses.bound, *uses.private})))
    return replace(pattern, requires=tuple(f"single_name {hole}" for hole in assigned))


def parse_user_patterns(raw: bytes) -> tuple[Pattern, ...]:
    """Return the patterns in the text of `patterns.toml`, or raise `InputError` at a mistake."""
    if len(raw) > MAX_BYTES:
        raise InputError("it is over 1 MB, which no list of patterns is; move it away")
    document = _lower_keys(parse_toml(raw))
    tables: object = document.pop("pattern", None) or document.pop("patterns", [])
    listed = cast("list[object]", tables if isinstance(tables, list) else [tables])
    if document or not all(isinstance(table, dict) for table in listed):
        raise InputError("each pattern must start with a line [[pattern]]")
    patterns: list[Pattern] = []
    for number, table in enumerate(cast("list[dict[str, Any]]", listed), 1):
        try:
            pattern = _user_pattern(_lower_keys(table))
            if any(pattern.name == other.name for other in (*builtin_patterns(), *patterns)):
                raise InputError(f"the name {pattern.name} is taken; choose another")
        except InputError as error:
            raise InputError(f"pattern {number}: {error}") from None
        patterns.append(pattern)
    return tuple(patterns)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in table.items()}


def _user_pattern(table: dict[str, Any]) -> Pattern:
    for key, value in table.items():
        if key not in _USER_KEYS:
            raise InputError(f"{one_line(key, 40)} is not a key; there are: {', '.join(_USER_KEYS)}")
        if not isinstance(value, str):
            raise InputError(f"{key} must be text in quotes")
    text = {
        key: re.sub(r"(?m)[ \t]+$", "", textwrap.dedent(table.get(key, ""))).strip() for key in _USER_KEYS
    }
    if absent := [key for key in ("name", "before", "after") if not text[key]]:
        raise InputError(f"it has no {absent[0]}; add one")
    if (language := _LANGUAGES.get(text["language"].lower())) is None:
        raise InputError("language must be python, javascript or typescript")
    name = one_line(text["name"], 60)
    pattern = Pattern(
        name,
        text["before"],
        text["after"],
        language,
        title=one_line(text["title"], 80) or name,
        replaces=one_line(text["replaces"], 80) or one_line(text["before"], 80),
        caution=one_line(text["caution"], 200) or USER_CAUTION,
    )
    _check_sides(pattern)
    return pattern


def _check_sides(pattern: Pattern) -> None:
    """Raise `InputError` unless both sides are code, and `before` fills every hole of `after`."""
    for side, text in (("before", pattern.before), ("after", pattern.after)):
        try:
            if not [compile_template(node) for node in parse_template(text, pattern.language)]:
                raise UnparsableError("it is only a comment")
        except (UnparsableError, RecursionError) as error:
            raise InputError(f"its {side} is not {pattern.language.grammar} code ({error})") from None
    if any(template.is_hole for template in pattern.templates):
        raise InputError("a bare hole in its before would match anything; put code around it")
    if unknown := sorted(set(HOLE.findall(pattern.after)) - set(HOLE.findall(pattern.before))):
        raise InputError(f"its after uses {unknown[0]}, which its before does not have")
