"""Loads the built-in, the user's and the learned patterns, and combines them.

Two patterns combine where the result of the first is a statement that the second looks for.
"""

import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations, product, starmap
from pathlib import Path
from typing import Any, cast

import msgspec

from ....errors import InputError, describe
from ....formats.decoding import parse_toml
from ....formats.text import one_line
from ....system.folders import Folders
from ..parsing.syntax import JAVASCRIPT, PYTHON, TYPESCRIPT, Node, UnparsableError, indent_of, span
from ..parsing.variables import Uses
from ..state import Lesson
from .matching import HOLE, Pattern, Template, compile_template, disguise, match, parse_template, reveal

USER_CAUTION = "it is your own pattern, and no guard checks it"
_ABSTRACTION_CAUTION = "it follows a model's rewrite that you accepted, and no guard checks it"
_BUILTIN = tomllib.loads(Path(__file__).with_name("builtin.toml").read_text("utf-8"))
_ONE_LOOP = r"(?!.*for \(.*for \()"  # a spelling is for one loop, so a combination of two keeps its own
_LANGUAGES = {
    **dict.fromkeys(("python", "py", ""), PYTHON),
    **dict.fromkeys(("javascript", "js"), JAVASCRIPT),
    **dict.fromkeys(("typescript", "ts"), TYPESCRIPT),
}


class _OwnPattern(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    before: str
    after: str
    language: str = ""
    title: str = ""
    replaces: str = ""
    caution: str = ""


def user_patterns_file(folders: Folders) -> Path:
    return folders.config / "patterns.toml"


def load_library(folders: Folders) -> tuple[Pattern, ...]:
    """Return the built-in patterns and the user's own."""
    path = user_patterns_file(folders)
    try:
        return builtin_patterns() + parse_user_patterns(path.read_bytes())
    except FileNotFoundError:
        return builtin_patterns()
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {describe(error)}") from None


@cache
def builtin_patterns() -> tuple[Pattern, ...]:
    for table in (tables := _BUILTIN["pattern"]):
        table.update({key: tuple(table.get(key, ())) for key in ("requires", "guards")})
        table["language"] = _LANGUAGES[table.get("language", "python")]
    return tuple(Pattern(**table) for table in tables)


def all_spellings(library: Iterable[Pattern], family: str) -> list[Pattern]:
    """Return one language's patterns, each in all the spellings that `builtin.toml` lists."""
    found = [pattern for pattern in library if pattern.language.family == family]
    for rule in _BUILTIN["spelling"]:
        fits = re.compile(_ONE_LOOP + rule["of"], re.DOTALL).match
        found += [_respelled(each, rule) for each in found if fits(f"{each.name} {each.before}")]
    return found


def _respelled(pattern: Pattern, rule: dict[str, Any]) -> Pattern:
    """Return the pattern after a rule's changes. Its checks lose the holes that it no longer has."""
    for key, old, new in rule["changes"]:
        pattern = replace(pattern, **{key: re.sub(old, new, getattr(pattern, key))})
    holes, checks = HOLE.findall(pattern.before), (*pattern.requires, *rule.get("requires", ()))
    requires = tuple(HOLE.sub(lambda hole: hole[0] if hole[0] in holes else "", each) for each in checks)
    return replace(pattern, requires=requires, parents=())


def learned_pattern(name: str, lesson: Lesson) -> Pattern | None:
    """Return the pattern for a stored lesson, or None if its code cannot be matched."""
    language = TYPESCRIPT if lesson.language == JAVASCRIPT.family else PYTHON
    pattern = Pattern(name, lesson.before, lesson.after, language, places=tuple(lesson.places))
    try:
        _check_sides(pattern)
    except InputError:
        return None
    uses = Uses(language, parse_template(pattern.before, language))
    assigned = filter(HOLE.fullmatch, map(reveal, sorted({*uses.bound, *uses.private})))
    pattern = replace(pattern, requires=tuple(f"single_name {hole}" for hole in assigned))
    if lesson.places:
        title, caution = f"Known shape to {name}()", f"no guard checks that {name}() does the same"
        return replace(pattern, title=title, caution=caution, replaces="repeated_code", helper=name)
    title = f"Block to one expression, as {name}"
    return replace(pattern, title=title, caution=_ABSTRACTION_CAUTION, replaces="accepted_abstraction")


def parse_user_patterns(raw: bytes) -> tuple[Pattern, ...]:
    """Return the patterns in the text of `patterns.toml`, or raise `InputError` at a mistake."""
    document = _lower_keys(parse_toml(raw))
    tables: Any = document.pop("pattern", None) or document.pop("patterns", [])
    if document:
        raise InputError("each pattern must start with a line [[pattern]]")
    patterns: list[Pattern] = []
    for number, table in enumerate(cast("list[object]", tables if isinstance(tables, list) else [tables]), 1):
        try:
            pattern = _user_pattern(_lower_keys(msgspec.convert(table, dict[str, str])))
            if any(pattern.name == other.name for other in (*builtin_patterns(), *patterns)):
                raise InputError(f"the name {pattern.name} is taken; choose another")
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"pattern {number}: {one_line(str(error), 200)}") from None
        patterns.append(pattern)
    return tuple(patterns)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in table.items()}


def _user_pattern(table: dict[str, str]) -> Pattern:
    tidied = {key: re.sub(r"(?m)[ \t]+$", "", textwrap.dedent(text)).strip() for key, text in table.items()}
    own = msgspec.convert(tidied, _OwnPattern)
    if (language := _LANGUAGES.get(own.language.lower())) is None:
        raise InputError("language must be python, javascript or typescript")
    title, replaces = one_line(own.title or own.name, 80), one_line(own.replaces or own.before, 80)
    name, caution = one_line(own.name, 80), one_line(own.caution, 200) or USER_CAUTION
    pattern = Pattern(name, own.before, own.after, language, title, replaces, caution=caution)
    _check_sides(pattern)
    return pattern


def _check_sides(pattern: Pattern) -> None:
    """Raise `InputError` unless both sides are code, and `before` fills every hole of `after`."""
    for side, text in (("before", pattern.before), ("after", pattern.after)):
        try:
            if not [compile_template(node) for node in parse_template(text, pattern.language)]:
                raise UnparsableError("it is empty")
        except (UnparsableError, RecursionError) as error:
            raise InputError(f"its {side} is not {pattern.language.grammar} code ({error})") from None
    if any(HOLE.fullmatch(template.text) for template in pattern.templates):
        raise InputError("a bare hole in its before would match anything; put code around it")
    if unknown := sorted(set(HOLE.findall(pattern.after)) - set(HOLE.findall(pattern.before))):
        raise InputError(f"its after uses {unknown[0]}, which its before does not have")


def mutations(library: Sequence[Pattern]) -> list[Pattern]:
    """Return every combination of two patterns, and those again with a finishing step."""
    steps = [pattern for pattern in library if pattern.step == "last"]
    children = list(filter(None, starmap(_combine, permutations(library, 2))))
    return children + list(filter(None, starmap(_combine, product(children, steps))))


def _combine(first: Pattern, second: Pattern) -> Pattern | None:
    """Return the pattern that does `first` and then `second`, if there is one."""
    is_out_of_order = first.step == "last" or second.step == "first" or (first.step and second.step)
    if is_out_of_order or first.language.family != second.language.family or (first.helper and second.helper):
        return None
    results = _statements_after(first)
    if first.is_expression or second.is_expression or len(results) != 1:
        return None
    place = next((place for place, template in _places(second) if match(template, results[0], {})), None)
    return place and _join(_apart_from(first, second), second, place)


@cache
def _statements_after(pattern: Pattern) -> list[Node]:
    return parse_template(pattern.after, pattern.language)


@cache
def _places(pattern: Pattern) -> list[tuple[Node, Template]]:
    """Return every statement of the pattern's `before`, at any depth, with its template."""
    root = parse_template(pattern.before, pattern.language)[0].get_root().root()
    return [(place, compile_template(place)) for place in pattern.language.statements_in(root)]


def _apart_from(first: Pattern, second: Pattern) -> Pattern:
    """Return `first` with its holes renamed, so that none has the name of one in `second`."""
    own, taken = set(HOLE.findall(first.before)), set(HOLE.findall(second.before))
    names = {hole: hole + "2" for hole in own & taken}
    while own & set(names.values()):
        names = {hole: name + "2" for hole, name in names.items()}
    return _filled(first, names)


def _filled(pattern: Pattern, fills: Mapping[str, str]) -> Pattern:
    """Return the pattern with those holes replaced everywhere, in its checks and parents too."""
    return replace(
        pattern,
        before=_substitute(pattern.before, fills),
        after=_substitute(pattern.after, fills),
        requires=tuple(_substitute(check, fills) for check in pattern.requires),
        guards=tuple(_substitute(check, fills) for check in pattern.guards),
        parents=tuple(_filled(parent, fills) for parent in pattern.parents),
    )


def _substitute(template: str, fills: Mapping[str, str]) -> str:
    """Fill those holes of `template` that are in `fills`. A fill's later lines are indented to match."""

    def filled(line: str) -> str:
        return HOLE.sub(lambda hole: fills.get(hole[0], hole[0]).replace("\n", "\n" + indent_of(line)), line)

    return "\n".join(map(filled, template.split("\n")))


def _join(first: Pattern, second: Pattern, place: Node) -> Pattern | None:
    """Put the `before` of `first` at `place` in `second`. Return None if the result would be unsound."""
    bindings: dict[str, Sequence[Node]] = {}
    match(compile_template(place), _statements_after(first)[0], bindings)
    fills = {hole: reveal(" ".join(node.text() for node in nodes)) for hole, nodes in bindings.items()}
    start, end = span(place)
    head, tail = second.before[:start], second.before[end:]
    compound = {hole: f"({text})" for hole, text in fills.items() if not HOLE.fullmatch(text)}
    if compound.keys() & set(HOLE.findall(" ".join([head, tail, *second.requires, *second.guards]))):
        return None  # the rest of `second` would be about code that `first` has yet to write
    then = _filled(second, fills)
    bracketed = _substitute(second.after, fills | compound)
    if first.language.meaning(disguise(then.after)) != first.language.meaning(disguise(bracketed)):
        return None  # the result of `first` would need brackets in `second`
    middle = first.before.replace("\n", "\n" + indent_of(head.rpartition("\n")[2]))
    main, step = (second, first) if first.step else (first, second)
    return Pattern(
        f"{first.name}+{second.name}",
        _substitute(head, fills) + middle + _substitute(tail, fills),
        then.after,
        second.language if first.language == JAVASCRIPT else first.language,
        title=f"{main.title}, {step.title}",
        replaces=f"{first.replaces}+{second.replaces}",
        requires=first.requires + then.requires,
        guards=first.guards + then.guards,
        caution=first.caution or second.caution,
        parents=(first, then),
        helper=first.helper or second.helper,
        places=first.places or second.places,
    )
