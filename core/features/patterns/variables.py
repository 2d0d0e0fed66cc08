"""Which variables go into a run of statements, and which come out of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .languages import LITERALS, Language, Node, span, statements

_NAMES = frozenset(
    {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "this"}
)
# A helper can import for itself what the function imports.
_WITHOUT_VARIABLES = frozenset(
    {
        "import_statement",
        "import_from_statement",
        "type",
        "type_annotation",
        "type_arguments",
        "type_parameters",
    }
)
_ASSIGNMENTS = frozenset({"assignment", "assignment_expression", "named_expression", "variable_declarator"})
_UPDATES = frozenset({"augmented_assignment", "augmented_assignment_expression", "update_expression"})
_LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
# Each of their parts may be left out, but for the heads.
_BRANCHING = _LOOPS | {"try_statement", "switch_case", "switch_default", "case_clause", "elif_clause"}
_CHOICES = frozenset(
    {"boolean_operator", "binary_expression", "conditional_expression", "ternary_expression"}
)
_HEADS = ("initializer", "condition", "left")
EXITS = frozenset({"return_statement", "raise_statement", "throw_statement"})


class Uses:
    """Follows code in the order in which it runs. A variable is `settled` once every way has set it."""

    def __init__(self, language: Language, code: Iterable[Node] = ()) -> None:
        self._language = language
        self.needed: dict[str, None] = {}  # read while not settled, in order
        self.bound: dict[str, list[int]] = {}  # each with where
        self.declared: set[str] = set()  # in JavaScript, by more than an assignment
        self.private: set[str] = set()  # to a nested function or comprehension
        self.leaves: list[Node] = []  # names and literals
        self.settled = self.follow(code, set())

    @property
    def own(self) -> set[str]:
        """The variables that a function with this code has for itself."""
        return set(self.bound) if self._language.is_python else self.declared

    def follow(self, nodes: Iterable[Node | None], settled: set[str]) -> set[str]:
        for node in filter(None, nodes):
            self._follow(node, node.kind(), settled)
        return settled

    def follow_function(self, function: Node) -> "Uses":
        self._bind(function.field("parameters") or function.field("parameter"), self.settled)
        self.follow([function.field("body")], self.settled)
        return self

    def _follow(self, node: Node, kind: str, settled: set[str]) -> None:
        if kind in _NAMES:
            self.leaves.append(node)
            self._need([node.text()], settled)
        elif kind in _ASSIGNMENTS:
            self.follow([node.field("right") or node.field("value")], settled)
            self._bind(node.named_children()[0], settled, declares=kind == "variable_declarator")
        elif kind in _UPDATES:
            self.follow(node.named_children(), settled)
            if (target := node.named_children()[0]).kind() == "identifier":
                self.bound.setdefault(target.text(), []).append(span(target)[0])
        elif kind in ("attribute", "keyword_argument"):
            self.follow([node.field("object") or node.field("value")], settled)
        elif kind in self._language.functions or kind.endswith(
            ("comprehension", "generator_expression", "lambda")
        ):
            self._follow_nested(node, settled)
        elif kind == "if_statement":
            self._follow_if(node, settled)
        elif kind in _BRANCHING or kind in _CHOICES:
            self._follow_branches(node, settled)
        elif targets := _targets(node, kind):
            self._follow_targets(node, targets, settled)
        elif kind not in _WITHOUT_VARIABLES:
            self.leaves += [node] * (kind in LITERALS)
            self.follow(node.named_children(), settled)

    def _follow_targets(self, node: Node, targets: list[Node], settled: set[str]) -> None:
        for child in node.named_children():
            if child in targets:
                self._bind(child, settled)
            else:
                self.follow([child], settled)

    def _need(self, names: Iterable[str], settled: set[str]) -> None:
        self.needed.update(dict.fromkeys(name for name in names if name not in settled))

    def _follow_if(self, node: Node, settled: set[str]) -> None:
        test, *branches = statements(node)
        self.follow([test], settled)
        outcomes = [self.follow([branch], set(settled)) for branch in branches]
        if branches[-1].kind() == "else_clause":
            settled |= outcomes[0].intersection(*outcomes)

    def _follow_branches(self, node: Node, settled: set[str]) -> None:
        if node.kind() in _LOOPS and (source := node.field("right")):
            inside = set(self.follow([source], settled))
            self._bind(node.field("left"), inside, declares=node.field("kind") is not None)
            self.follow([node.field("body")], inside)
            self.follow([node.field("alternative")], set(settled))
        elif node.kind() in ("switch_case", "switch_default", "case_clause", "elif_clause"):
            self.follow(node.named_children(), settled if node.kind() == "elif_clause" else set(settled))
        else:
            heads = [node.field(name) for name in _HEADS]
            for child in node.named_children():
                self.follow([child], settled if child in heads else set(settled))

    def _follow_nested(self, node: Node, settled: set[str]) -> None:
        inner = Uses(self._language)
        if node.kind().endswith(("definition", "declaration")) and node.kind() != "method_definition":
            self._bind(node.field("name"), settled)
        if clauses := [child for child in node.named_children() if child.kind().endswith("_clause")]:
            for clause in clauses:
                target, *rest = clause.named_children()
                inner.follow(rest if clause.field("left") else [target], inner.settled)
                inner._bind(clause.field("left"), inner.settled)
            inner.follow([node.field("body")], inner.settled)
            self._need(inner.needed, settled)
        else:
            inner.follow_function(node)
            self._need((name for name in inner.needed if name not in inner.own), settled)
        for name in inner.bound.keys() - inner.own:
            self.bound.setdefault(name, []).extend(inner.bound[name])
        self.private |= inner.own | inner.private
        self.leaves += inner.leaves

    def _bind(self, node: Node | None, settled: set[str], *, declares: bool = True) -> None:
        if node is None or (kind := node.kind()) in _WITHOUT_VARIABLES:
            return
        children = node.named_children()
        if kind in _NAMES:
            self.leaves.append(node)
            self.bound.setdefault(node.text(), []).append(span(node)[0])
            self.declared.update([node.text()] * declares)
            settled.add(node.text())
        elif kind in LITERALS or kind in (
            "attribute",
            "subscript",
            "member_expression",
            "subscript_expression",
        ):
            self.follow([node], settled)
        elif kind != "pair_pattern" and (default := node.field("value") or node.field("right")):
            self.follow([default], settled)
            self._bind(node.field("pattern") or children[0], settled, declares=declares)
        else:
            skipped = kind in ("class_pattern", "keyword_pattern")
            for child in children[:1] if kind == "dotted_name" else children[skipped:]:
                self._bind(child, settled, declares=declares)


def _targets(node: Node, kind: str) -> list[Node]:
    """The children that a node other than an assignment, a loop or a function gives a value."""
    if kind in ("as_pattern_target", "case_pattern"):
        return node.named_children()
    if kind in ("class_definition", "class_declaration"):
        return node.field_children("name")
    return node.field_children("parameter") if kind == "catch_clause" else []


class Interface(NamedTuple):
    inputs: list[str]
    outputs: list[str]
    variables: set[str]  # of the functions around the statements, and of what they nest
    uses: Uses  # of the statements alone


def interface_of(nodes: Sequence[Node], language: Language) -> Interface:
    """What a function would have to take and give back to stand in for these neighbouring statements."""
    uses = Uses(language, nodes)
    functions = [outer for outer in nodes[0].ancestors() if outer.kind() in language.functions]
    scopes = [Uses(language).follow_function(function) for function in functions] or [uses]
    outer = {"this"}.union(*(scope.own for scope in scopes[1:]))
    variables = outer | scopes[0].own
    start, end = span(nodes[0])[0], span(nodes[-1])[1]
    in_loop = any(each.kind() in _LOOPS for each in nodes[0].ancestors())

    def comes_from_outside(name: str) -> bool:
        places = scopes[0].bound.get(name, [])
        is_set_before = any(place < start or (in_loop and place >= end) for place in places)
        return name in variables and (name not in uses.bound or name not in scopes[0].own or is_set_before)

    later = _needed_after(nodes[-1], language) | (outer - scopes[0].own)
    outputs = [name for name in uses.bound if name in variables and name in later]
    # A variable that only some ways set comes out with its old value on the others.
    wanted = dict.fromkeys([*uses.needed, *(name for name in outputs if name not in uses.settled)])
    return Interface(list(filter(comes_from_outside, wanted)), outputs, variables | uses.private, uses)


def _needed_after(node: Node, language: Language) -> set[str]:
    later = Uses(language)
    while node.kind() not in EXITS and (holder := node.parent()) and holder.kind() not in language.functions:
        if holder.kind() in language.blocks or holder.kind().startswith("switch_"):
            later.follow(node.next_all(), later.settled)
        elif holder.kind() in _LOOPS:
            later.follow([holder], set())  # the next round, which a `continue` may reach at any point
        elif holder.kind() == "try_statement":
            later.follow(node.next_all(), set())
        node = holder
    return set(later.needed)
