"""Decides which Python code is "plain": unable to notice that a loop has become a comprehension.

Only what is listed here is plain. A comprehension differs from its loop in three ways: it has a frame of its
own, it frees the last item when it ends, and a traceback keeps its iterator. Plain code cannot notice the
first two. The third needs an error, so code that may fail or reach outside is plain only if the loop's source
is known to be a built-in container.
"""

import ast
from collections.abc import Iterable
from types import FrameType
from typing import NamedTuple

from .scopes import Function, Module, Scope

_SYNTAX = (
    *(ast.Constant, ast.JoinedStr, ast.FormattedValue, ast.Starred, ast.Slice),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
    *(ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.comprehension, ast.withitem),
    *(ast.boolop, ast.unaryop, ast.cmpop, ast.operator, ast.expr_context),
    *(ast.Expr, ast.Assign, ast.AnnAssign, ast.Return, ast.Pass),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue),
)
_COLLECTING = {"list", "tuple", "set", "frozenset", "sorted"}
_ITERATING = _COLLECTING | {"enumerate", "zip", "reversed"}
# These fail only for a value of the wrong type.
_FUNCTIONS = _ITERATING | {"abs", "all", "any", "bool", "isinstance", "len", "range", "repr", "str", "sum"}
_TEXT_METHODS = {name for name in dir(str) if not name.startswith("_")} - {"encode", "index", "rindex"}
_VIEWS = (_TEXT_METHODS - {"format", "format_map"}) | {"items", "keys", "values"}
_METHODS = _VIEWS | {"get", "append", "add", "extend", "sort"}
_FAILING_FUNCTIONS = {"chr", "dict", "divmod", "float", "int", "max", "min", "open", "ord", "print", "round"}
_SIMPLE_TYPES = {"str", "int", "float", "bool", "range"}
_CONTAINER_TYPES = {"list", "tuple", "set", "frozenset", "dict"}
_MAX_DEPTH = 2  # calls are followed this deep, which also ends recursion
_DISPLAYS = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp


class Plain(NamedTuple):
    """Judges the code of one function, with the allowances that its fields give."""

    module: Module
    scope: Scope
    may_fail: bool = False  # whether it may also raise errors, print and open files
    may_use_objects: bool = False  # whether it may read any variable, and the attributes of unknown values
    source_names: frozenset[str] = frozenset()  # these hold the loop's items, and must stay as they are
    own_names: frozenset[str] = frozenset()  # these get their values from plain code
    depth: int = 0

    def first_unproved(self, nodes: Iterable[ast.AST], but: ast.AST | None = None) -> ast.AST | None:
        """Return the first node that is not known to be plain, passing over `but`."""
        for node in (each for each in nodes if each is not but):
            if not self._allows(node):
                return node
            if found := self.first_unproved(_evaluated_parts(node), but):
                return found
        return None

    def are_plain(self, functions: Iterable[Function]) -> bool:
        """Tell whether these functions of the file hold only plain code."""
        for function in functions:
            scope = self.module.scope_for(function)
            inner = self._replace(scope=scope, own_names=frozenset(scope.parameters), depth=self.depth + 1)
            if self.depth == _MAX_DEPTH or scope.is_wrapped or inner.first_unproved(function.body):
                return False
        return True

    def _allows(self, node: ast.AST) -> bool:
        """Tell whether the node itself is plain, apart from its children."""
        match node:
            case ast.Name(id=name):  # a value from outside may be a weak reference, or a finaliser's record
                is_known = name in self.own_names or name in self.source_names or self._is_own_container(node)
                return self.may_use_objects or is_known or self._declared_type(name) in _SIMPLE_TYPES
            case ast.Call(func=ast.Name(id=name)):
                if name in _FUNCTIONS or (self.may_fail and name in _FAILING_FUNCTIONS):
                    return self._is_builtin(name)
                function = self.module.function_called(name, self.scope)
                return function is not None and self.are_plain([function])
            case ast.Call(func=ast.Attribute(value=owner, attr=name)):
                is_imported = isinstance(owner, ast.Name) and not self.scope.is_local(owner.id)
                is_trusted = self.may_use_objects and not is_imported and self._is_plain_attribute(name)
                return name in _METHODS and (is_trusted or self.is_container(owner))
            case ast.keyword(arg=name):
                return name == "reverse" or (self.may_fail and name not in (None, "key", "file", "opener"))
            case ast.Attribute(attr=name):
                return self.may_use_objects and self._is_plain_attribute(name)
            case ast.Subscript(ctx=ast.Load(), slice=index):
                return self.may_fail or isinstance(index, ast.Slice)
            case ast.Subscript(value=ast.Name() as target) | ast.AugAssign(target=ast.Name() as target):
                return self._is_own_container(target) and target.id not in self.source_names
            case ast.BinOp(op=operator, right=right):
                by_number = isinstance(right, ast.Constant) and bool(right.value)
                return self.may_fail or by_number or isinstance(operator, ast.Add | ast.Sub | ast.Mult)
            case ast.With(items=items):
                return all(self._calls(item.context_expr, {"open"}) for item in items)
            case _:
                return isinstance(node, _SYNTAX)

    def _is_plain_attribute(self, name: str) -> bool:
        """Tell whether the name is no frame's attribute, and this file's methods of it are plain."""
        return not hasattr(FrameType, name) and self.are_plain(self.module.functions.get(name, ()))

    def _is_own_container(self, variable: ast.Name) -> bool:
        return variable.id not in self.scope.parameters and self.is_container(variable)

    def _declared_type(self, parameter: str) -> str:
        declared = self.scope.parameters.get(parameter)
        return ast.unparse(declared).partition("[")[0] if declared else ""

    def is_container(self, value: ast.AST) -> bool:
        """Tell whether `value` is of a built-in type whose items are text or numbers, or outlive a loop."""
        match value:
            case ast.Name(id=name):
                return self._holds_container(name)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return all(isinstance(item, ast.Constant) for item in items)
            case ast.Call(func=ast.Attribute(value=owner, attr=name)):
                return name in ("split", "splitlines") or (name in _VIEWS and self.is_container(owner))
            case ast.Call(args=sources) if self._calls(value, _ITERATING):
                return all(map(self.is_container, sources))
            case _:
                return isinstance(value, ast.Constant) or self._calls(value, {"range"})

    def _holds_container(self, name: str) -> bool:
        """Tell whether the variable is set once, to a container, or is declared to be one."""
        if self.scope.hard_to_follow(name):
            return False
        setters = [each.parent for each in self.scope.mentions[name] if each.binds and not each.reads]
        if name in self.scope.parameters:
            return not setters and self._declared_type(name) in _CONTAINER_TYPES | _SIMPLE_TYPES
        match setters:
            case [ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value)]:
                is_made = isinstance(value, _DISPLAYS | ast.Constant)
                return is_made or self._calls(value, _COLLECTING | {"dict", "range"})
            case [ast.withitem(context_expr=value)]:
                return self._calls(value, {"open"})
            case _:
                return False

    def _calls(self, value: ast.AST, builtins: set[str]) -> bool:
        name = value.func.id if isinstance(value, ast.Call) and isinstance(value.func, ast.Name) else ""
        return name in builtins and self._is_builtin(name)

    def _is_builtin(self, name: str) -> bool:
        return not self.module.may_shadow(name, self.module.places[self.scope.function.body[0]])


def _evaluated_parts(node: ast.AST) -> Iterable[ast.AST]:
    """Return the children that are evaluated, apart from a called name and an annotation."""
    match node:
        case ast.Call(func=ast.Attribute(value=owner)):
            return [owner, *node.args, *node.keywords]
        case ast.Call():
            return [*node.args, *node.keywords]
        case ast.AnnAssign(target=target, value=value):
            return [target, value] if value else []
        case _:
            return ast.iter_child_nodes(node)
