"""Whether a loop's source may hold a lock, a transaction or a file until it is let go.

When a loop's body raises, the source is dropped at once. A comprehension's frame lives on in the
traceback and keeps it, so the code that handles the exception would find the lock still taken.
"""

import ast
import re
from collections.abc import Iterator

from .scopes import Function, target_names, words_in

_EAGER = frozenset({"range", "sorted", "list", "tuple", "set", "frozenset", "dict", "str", "dir", "vars"})
# These keep what they are given.
_LAZY = frozenset({"enumerate", "zip", "reversed", "map", "filter", "iter", "chain", "islice", "product"})
# Of the built-in containers, text and regular expressions.
_PLAIN_METHODS = {*dir(dict), *dir(str), *dir(set), "findall", "finditer"} - {
    "pop",
    "get",
    "find",
    "__iter__",
}
_PLAIN_TYPES = frozenset({"List", "Dict", "Set", "Tuple", "Sequence", "Mapping", "Collection", "Optional"})
_PLAIN_DECORATORS = frozenset({"property", "setter", "staticmethod", "classmethod", "overload", "override"})
_CLEANS_UP = ast.With | ast.Try | ast.TryStar


class Iterables:
    """What one file shows. A bare variable from elsewhere is taken for a container."""

    def __init__(self, definitions: list[Function]) -> None:
        self._definitions: dict[str, list[Function]] = {}
        for function in definitions:
            self._definitions.setdefault(function.name, []).append(function)
        self._followed: set[str] = set()

    def may_hold(self, source: ast.expr, function: Function) -> bool:
        self._followed = set()
        return self._holds(source, function)

    def _holds(self, source: ast.expr, function: Function) -> bool:
        match source:
            case ast.Call(func=ast.Name(id=name)) if name in self._definitions:
                return self._defined_to_hold(name) or self._any_holds(source.args, function)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _LAZY:
                return self._any_holds(source.args, function)
            case ast.Call(func=ast.Name(id=name)):
                return name not in _EAGER
            case ast.Call(func=ast.Attribute(attr=name)):
                return name not in _PLAIN_METHODS or self._defined_to_hold(name)
            case ast.Name(id=name):
                return self._defined_to_hold("__iter__") or self._is_of_another_class(name, function)
            case ast.Attribute(attr=name):  # it may be a property
                return self._defined_to_hold(name) or self._defined_to_hold("__iter__")
            case ast.Subscript():
                return self._defined_to_hold("__getitem__") or self._defined_to_hold("__iter__")
            case ast.GeneratorExp(generators=clauses):
                return self._any_holds([clause.iter for clause in clauses], function)
            case ast.BoolOp(values=choices):
                return self._any_holds(choices, function)
            case ast.IfExp(body=one, orelse=other):
                return self._any_holds([one, other], function)
            case _:
                return isinstance(source, ast.Call | ast.Await | ast.Starred)

    def _any_holds(self, sources: list[ast.expr], function: Function) -> bool:
        return any(self._holds(source, function) for source in sources)

    def _defined_to_hold(self, name: str) -> bool:
        if name in self._followed:
            return False  # each is followed once for a source, and the first holder ends the search
        self._followed.add(name)
        return any(map(self._gives_holder, self._definitions.get(name, ())))

    def _gives_holder(self, function: Function) -> bool:
        nodes = list(ast.walk(function))
        if any(words_in(each).isdisjoint(_PLAIN_DECORATORS) for each in function.decorator_list):
            return True
        if _yields(function):  # its variables live as long as it does
            held = [node.iter for node in nodes if isinstance(node, ast.For)]
            held += [node.value for node in nodes if isinstance(node, ast.YieldFrom | ast.Assign)]
            cleans_up = any(isinstance(node, _CLEANS_UP) and _yields(node) for node in nodes)
            return cleans_up or self._any_holds(_beyond_own(held, function), function)
        results = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
        names = {word for result in results for word in words_in(result)}
        results += [value for name in names for value in _values_of(name, function)]
        return self._any_holds(_beyond_own(results, function), function)

    def _is_of_another_class(self, name: str, function: Function) -> bool:
        """Whether the function says that it is, so that its `__iter__` may be anything."""
        arguments = (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)
        declared = [each.annotation for each in arguments if each.arg == name and each.annotation]
        declared += [value.func for value in _values_of(name, function) if isinstance(value, ast.Call)]
        classes = (ast.unparse(each).partition("[")[0].rpartition(".")[2].strip("'_") for each in declared)
        inherits = name == "self" and "__iter__" not in self._definitions
        return inherits or any(each[:1].isupper() and each not in _PLAIN_TYPES for each in classes)


def _beyond_own(sources: list[ast.expr], function: Function) -> list[ast.expr]:
    """An `__iter__` that hands on `self.rows` is no worse than those rows."""
    if function.name != "__iter__":
        return sources
    return [each for each in sources if not re.fullmatch(r"[\w.]+|iter\([\w.]+\)", ast.unparse(each))]


def _values_of(name: str, function: Function) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        match node:
            case (
                ast.Assign(targets=[target, *_], value=value)
                | ast.AnnAssign(target=target, value=value)
                | ast.withitem(optional_vars=target, context_expr=value)
            ) if target and value and name in target_names(target):
                yield value
            case _:
                pass


def _yields(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(tree))
