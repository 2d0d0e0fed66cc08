"""The checks that keep the types which the compiler infers. Plain JavaScript passes them all."""

import re

from ..functions import own_name
from ..languages import JAVASCRIPT, Node, of_kinds

_WORD = re.compile(r"[\w$]+")
_PRIMITIVES = frozenset({"string", "template_string", "number", "true", "false", "null", "undefined"})


def keeps_variable_type(variable: Node, *values: Node) -> str | None:
    """`let x;` takes the type of each assignment in turn, and a conditional merges the two first."""
    if all(value.kind() in _PRIMITIVES for value in values):
        return None
    for scope in variable.ancestors():
        if declared := [
            each for each in of_kinds(scope, ["variable_declarator"]) if _declares(each, variable)
        ]:
            evolves = any(map(_has_no_type, declared))
            return f"the compiler would infer another type for {variable.text()}" if evolves else None
    return None


def _declares(declarator: Node, variable: Node) -> bool:
    return declarator.named_children()[0].text() == variable.text()


def _has_no_type(declarator: Node) -> bool:
    value = declarator.field("value")
    return not declarator.field("type") and (not value or value.text() in ("null", "undefined", "[]"))


def keeps_result_type(*values: Node) -> str | None:
    """The compiler passes over a `return` of the function's own result, but not over half of one."""
    function = _with_inferred_result(values[0])
    if function and any(own_name(function) in _WORD.findall(value.text()) for value in values):
        return "the compiler could not infer the result of the recursion; declare it"
    return None


def no_new_predicate(test: Node) -> str | None:
    """A function that only returns a test of its parameter narrows types for its callers."""
    function = _with_inferred_result(test)
    parameters = function and (function.field("parameters") or function.field("parameter"))
    if parameters and not set(_WORD.findall(parameters.text())).isdisjoint(_WORD.findall(test.text())):
        return "the compiler may infer a type predicate; declare the result"
    return None


def _with_inferred_result(node: Node) -> Node | None:
    function = next((outer for outer in node.ancestors() if outer.kind() in JAVASCRIPT.functions), None)
    return None if function and function.field("return_type") else function
