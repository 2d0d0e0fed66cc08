"""Run by an installed Python: prints what its `tidelamp.core` exports, as JSON."""

import inspect
import json
from contextlib import suppress

import tidelamp.core


def parameters(function):
    with suppress(TypeError, ValueError):  # not callable, or built in
        return [
            {
                "name": each.name,
                "by_position": each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD),
                "by_name": each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD),
                "any_number": each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
                "default": None if each.default is each.empty else repr(each.default).split(" at 0x")[0],
            }
            for each in inspect.signature(function).parameters.values()
        ]
    return []


def members(exported):
    if not inspect.isclass(exported):
        return []
    with suppress(TypeError):  # an instance has more, where one can be had with no arguments
        exported = exported()
    return [name for name in dir(exported) if not name.startswith("_")]


if __name__ == "__main__":
    api = {}
    for name in tidelamp.core.__all__:
        exported = getattr(tidelamp.core, name)
        api[name] = parameters(exported)
        api |= {f"{name}.{each}": parameters(getattr(exported, each, None)) for each in members(exported)}
    print(json.dumps(api))
