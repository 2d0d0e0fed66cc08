"""The checks that need only the matched code. They are all that JavaScript patterns have."""

import re

from ..languages import Node

_CONDITIONALS = frozenset({"conditional_expression", "ternary_expression"})
_BODIES = frozenset({"lambda", "yield", "assignment", "statement_block"})
_NO_ARRAY = re.compile(
    r"new (?:Set|Map)\b.*|.*\.(?:keys|values|entries)\(\)|.*\.matchAll\(.*|['\"`].*['\"`]", re.DOTALL
)
_NAMED_BY_ASSIGNMENT = re.compile(r"function|class|as_expression|satisfies|non_null|type_assertion")


def single_name(node: Node) -> str | None:
    return None if node.kind() == "identifier" else "it is not a single name"


def plain_choice(*nodes: Node) -> str | None:
    only_booleans = all(node.kind() in ("true", "false") for node in nodes[1:])
    if only_booleans or any(_kinds(node) & (_CONDITIONALS | _BODIES) for node in nodes):
        return "one expression would be harder to read"
    return None


def always_boolean(node: Node) -> str | None:
    """Unlike `==` and `<`, these operators cannot be made to return anything else."""
    operators = {child.kind() for child in node.children() if not child.is_named()}
    is_test = node.kind() in ("not_operator", "comparison_operator")
    return (
        None if is_test and operators <= {"not", "is", "is not", "in", "not in"} else "it may not be a bool"
    )


def comparison(node: Node) -> str | None:
    """In JavaScript, these give nothing but true or false."""
    operator = node.field("operator")
    is_test = operator and re.fullmatch(r"!|[!=]==?|[<>]=?|in|instanceof", operator.text())
    return None if is_test else "it may not be a boolean"


def negatable(node: Node) -> str | None:
    """ast-grep misreads `!a!`, so it would get brackets that Prettier takes away."""
    return "it ends in `!`" if node.kind() == "non_null_expression" else None


def single_lines(*nodes: Node) -> str | None:
    """Prettier keeps an object spread out that was written so."""
    return "it is spread over lines" if any("\n" in node.text() for node in nodes) else None


def plain_variable(node: Node) -> str | None:
    """JavaScript works out `a.b` in `a.b = …` before the right side, which would now hold the test."""
    if node.kind() != "identifier":
        return f"{node.text()} would be looked up before the test, not after"
    if any(outer.kind() == "with_statement" for outer in node.ancestors()):
        return "inside `with`, the variable would be looked up before the test"
    return None


def names_no_function(*nodes: Node) -> str | None:
    """`f = () => 1` gives the function the name f; as a branch of a conditional it gets none."""
    if any(
        _NAMED_BY_ASSIGNMENT.search(node.kind()) and re.search("=>|function|class", node.text())
        for node in nodes
    ):
        return "the function would lose its name"
    return None


def fits_a_callback(*nodes: Node) -> str | None:
    if any(_kinds(node) & {"await_expression", "yield_expression"} for node in nodes):
        return "the loop yields or awaits"
    return None


def may_be_array(node: Node) -> str | None:
    return "it is not an array" if _NO_ARRAY.fullmatch(node.text()) else None


def unmentioned(name: Node | str, *nodes: Node) -> str | None:
    word = name if isinstance(name, str) else name.text()
    if any(re.search(rf"(?<![\w$.]){re.escape(word)}(?![\w$])", node.text()) for node in nodes):
        return f"the loop reads {word}"
    return None


def _kinds(node: Node) -> set[str]:
    return {node.kind()}.union(*map(_kinds, node.named_children()))
