"""New Python that ruff's C4 and SIM rules would reject. The tests compare this with ruff itself."""

import ast
from collections.abc import Iterator

from .scopes import Position, target_names, words_in

_RULES_WIDTH = 88
_DISPLAYS = ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp
_CASTS = ("list", "tuple", "sorted", "reversed", "set")


def objection(new: ast.stmt, replaced: list[Position]) -> str:
    found = [what for node in ast.walk(new) for what in (*_in_containers(node), *_in_tests(node))]
    found += _around(new, replaced)
    return f"a linter would object to {found[0]}" if found else ""


def _in_containers(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.ListComp(elt=item, generators=[clause]) | ast.SetComp(elt=item, generators=[clause]):
            if not clause.ifs and _same(item, clause.target):
                yield "a comprehension that only copies"
        case ast.DictComp(key=key, value=value, generators=[clause]) if not clause.ifs:
            if _same(ast.Tuple([key, value]), clause.target):
                yield "a comprehension that only copies"
            if _same(key, clause.target) and _is_constant(value, target_names(clause.target)):
                yield "a comprehension that dict.fromkeys() can replace"
        case ast.Call(func=ast.Name(id="list" | "set" | "dict"), args=[source]):
            if isinstance(source, _DISPLAYS) or (
                isinstance(source, ast.Call) and ast.unparse(source.func) in _CASTS and not _needs_list(node)
            ):
                yield "a needless conversion"
        case _:
            pass


def _in_tests(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.Eq() | ast.NotEq()])):
            yield "the negated test"
        case ast.IfExp(test=ast.UnaryOp(ast.Not(), operand), body=yes, orelse=no):
            if _same(operand, no) or _same(operand, yes):
                yield "the negated test"
        case ast.IfExp(test=ast.Compare(left=key, ops=[ast.In() | ast.NotIn()], comparators=[holder])):
            if any(_same(ast.Subscript(holder, key), branch) for branch in (node.body, node.orelse)):
                yield "a test that get() can replace"
        case _:
            pass


def _around(new: ast.stmt, replaced: list[Position]) -> Iterator[str]:
    """If `new` is all of its block, that may leave an if/else of two short assignments."""
    block, outer = replaced[0].block, replaced[0].outer and replaced[0].outer.statement
    if isinstance(outer, ast.If) and isinstance(new, ast.Assign) and len(block) == len(replaced):
        match outer.orelse if block is outer.body else outer.body:
            case [ast.Assign(targets=[target], value=value)] if _same(target, new.targets[0]):
                joined = f"{ast.unparse(new)} if {ast.unparse(outer.test)} else {ast.unparse(value)}"
                if outer.col_offset + len(joined) <= _RULES_WIDTH:
                    yield "the if/else that is left"
            case _:
                pass


def _needs_list(call: ast.Call) -> bool:
    return ast.unparse(call).startswith(("list(reversed(", "list(set(", "dict("))


def _is_constant(value: ast.expr, variables: set[str]) -> bool:
    fresh = ast.Call | ast.List | ast.Dict | ast.Set | ast.Lambda | ast.ListComp | ast.DictComp | ast.SetComp
    return variables.isdisjoint(words_in(value)) and not any(isinstance(n, fresh) for n in ast.walk(value))


def _same(one: ast.expr, other: ast.expr) -> bool:
    return ast.unparse(one) == ast.unparse(other)
