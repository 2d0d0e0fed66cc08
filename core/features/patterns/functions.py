"""Functions and their names."""

from .languages import Language, Node

_CLASSES = frozenset({"class_definition", "class_declaration"})


def own_name(function: Node) -> str:
    """Its name, or that of the variable or key that it is given to; empty if it has neither."""
    name = function.field("name")
    if name is None and (holder := function.parent()):
        name = holder.field("name") or holder.field("key") or holder.field("left")
    return name.text() if name else ""


def enclosing_name(node: Node, language: Language) -> str:
    """Such as `Reader.load_rows`, for a function or anything in it; empty at the top of a file."""
    scopes = [scope for scope in (node, *node.ancestors()) if scope.kind() in language.functions | _CLASSES]
    return ".".join(filter(None, map(own_name, reversed(scopes))))
