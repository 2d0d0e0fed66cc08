"""Holds the checks that need only ast-grep's nodes. They are all that JavaScript patterns have.

A requirement returns whether it is met. A guard returns its doubt, or None.
"""

import re

from ..parsing.syntax import CONDITIONALS, FUNCTIONS, Node, own_name, word_set

_BODIES = word_set("lambda yield assignment statement_block")
_NO_ARRAY = re.compile(
    r"new (?:Set|Map)\b.*|.*\.(?:keys|values|entries|trim|to\w+Case)\(\)|.*\.matchAll\(.*|['\"`].*['\"`]",
    re.DOTALL,
)
_NAMED_BY_ASSIGNMENT = re.compile(r"function|class|as_expression|satisfies|non_null|type_assertion")
_WORD = re.compile(r"[\w$]+")
_PRIMITIVES = frozenset({"string", "template_string", "number", "true", "false", "null", "undefined"})


def single_name(*nodes: Node) -> bool:
    return all(node.kind() == "identifier" for node in nodes)


def plain_choice(test: Node, *values: Node) -> bool:
    """Require that one conditional expression would be easy to read."""
    only_booleans = all(value.kind() in ("true", "false") for value in values)
    return not only_booleans and _kinds(test, *values).isdisjoint(CONDITIONALS | _BODIES)


def always_boolean(node: Node) -> bool:
    """Require a Python test that always gives a bool. `==` and `<` can be made to return anything."""
    operators = {child.kind() for child in node.children() if not child.is_named()}
    is_test = node.kind() in ("not_operator", "comparison_operator")
    return is_test and operators <= {"not", "is", "is not", "in", "not in"}


def comparison(node: Node) -> bool:
    """Require a JavaScript test that always gives true or false."""
    operator = node.field("operator")
    return bool(operator and re.fullmatch(r"!|[!=]==?|[<>]=?|in|instanceof", operator.text()))


def negatable(node: Node) -> bool:
    """Rule out `a!`. ast-grep misreads `!a!`, so it would get brackets that Prettier takes away."""
    return node.kind() != "non_null_expression"


def single_lines(*nodes: Node) -> bool:
    """Rule out code on several lines, because Prettier keeps an object spread out that was written so."""
    return not any("\n" in node.text() for node in nodes)


def fits_a_callback(*nodes: Node) -> bool:
    """Rule out code that suspends its function, which it could not do from inside a callback."""
    return _kinds(*nodes).isdisjoint({"await_expression", "yield_expression"})


def may_be_array(node: Node) -> bool:
    return not _NO_ARRAY.fullmatch(node.text())


def unmentioned(name: Node | str, *nodes: Node) -> bool:
    """Require that none of the nodes uses the name, other than as a member."""
    word = name if isinstance(name, str) else name.text()
    return not any(re.search(rf"(?<![\w$.]){re.escape(word)}(?![\w$])", node.text()) for node in nodes)


def only_indexes(array: Node, index: Node, *nodes: Node) -> bool:
    """Require that the index only picks the array's item, so that `with_item` leaves no trace of it."""
    return not any(index.text() in _WORD.findall(with_item(node.text(), array, index)) for node in nodes)


def with_item(code: str, array: Node, index: Node) -> str:
    """Return the code with `item` in place of each `array[index]` that is not another object's member."""
    return re.sub(r"(?<![\w$])(?<!(?<!\.)\.)" + re.escape(f"{array.text()}[{index.text()}]"), "item", code)


def _kinds(*nodes: Node) -> set[str]:
    return {kind for node in nodes for kind in (node.kind(), *_kinds(*node.named_children()))}


def plain_variable(node: Node) -> str | None:
    """Guard the order of evaluation. JavaScript looks up `a` in `a.b = …` before the right side."""
    if node.kind() != "identifier":
        return f"{node.text()} would be looked up before the test, not after"
    if any(outer.kind() == "with_statement" for outer in node.ancestors()):
        return "inside `with`, the variable would be looked up before the test"
    return None


def names_no_function(*nodes: Node) -> str | None:
    """Guard functions' names. `f = () => 1` names the function f, but a conditional's branch gets no name."""
    texts = (node.text() for node in nodes if _NAMED_BY_ASSIGNMENT.search(node.kind()))
    return "the function would lose its name" if re.search("=>|function|class", " ".join(texts)) else None


def keeps_variable_type(variable: Node, *values: Node) -> str | None:
    """Guard an inferred type. `let x;` takes each assignment's type, but a conditional merges two."""
    name, text = re.escape(variable.text()), variable.ancestors()[-1].text()
    is_untyped = re.search(rf"(?:let\s|var\s|,)\s*{name}\s*(?:[;,\n/}}]|=\s*(?:null|undefined|\[\]))", text)
    evolves = is_untyped and not all(value.kind() in _PRIMITIVES for value in values)
    return f"the compiler may infer another type for {variable.text()}" if evolves else None


def keeps_result_type(*values: Node) -> str | None:
    """Guard an inferred result. The compiler skips a recursive `return`, but not half of one."""
    function = _with_inferred_result(values[0])
    if function and any(own_name(function) in _WORD.findall(value.text()) for value in values):
        return "the compiler could not infer the result of the recursion; declare it"
    return None


def no_new_predicate(test: Node) -> str | None:
    """Guard callers' types. A function that only returns a test of its parameter narrows them."""
    function = _with_inferred_result(test)
    parameters = function and (function.field("parameters") or function.field("parameter"))
    if parameters and not set(_WORD.findall(parameters.text())).isdisjoint(_WORD.findall(test.text())):
        return "the compiler may infer a type predicate; declare the result"
    return None


def _with_inferred_result(node: Node) -> Node | None:
    """Return the function around `node`, unless it declares its result's type."""
    function = next((outer for outer in node.ancestors() if outer.kind() in FUNCTIONS), None)
    return None if function and function.field("return_type") else function


# These guards apply only to files that TypeScript's compiler checks.
TYPE_GUARDS = (keeps_variable_type, keeps_result_type, no_new_predicate)
