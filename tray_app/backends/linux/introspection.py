"""Describes an interface in D-Bus's XML, for panels that build their proxies from it."""

from collections.abc import Mapping

from ....core.system.dbus import Reply, Variant


def introspect(
    interface: str, methods: Mapping[str, str], signals: Mapping[str, str], properties: Mapping[str, Variant]
) -> Reply:
    """Arguments are signatures with spaces between them; a method's results follow a `>`."""
    parts: list[str] = []
    for name, signature in methods.items():
        given, _, returned = signature.partition(">")
        parts.append(f'<method name="{name}">{_arguments(given, "in")}{_arguments(returned, "out")}</method>')
    parts += [f'<signal name="{name}">{_arguments(types, "out")}</signal>' for name, types in signals.items()]
    parts += [
        f'<property name="{name}" type="{kind}" access="read"/>' for name, (kind, _) in properties.items()
    ]
    return Reply("s", (f'<node><interface name="{interface}">{"".join(parts)}</interface></node>',))


def _arguments(types: str, direction: str) -> str:
    return "".join(f'<arg type="{kind}" direction="{direction}"/>' for kind in types.split())
