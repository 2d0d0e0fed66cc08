"""Everything that needs no screen.

The names in `__all__` are Tidelamp's public Python API, and keep working in every later release.
Everything else is internal. They load on first use, because every agent hook passes through this file.
"""

TYPE_CHECKING = False  # importing `typing` would slow the hook
if TYPE_CHECKING:
    from .features.cycle.awareness import Awareness, UnifiedAwarenessClock
    from .features.cycle.cycle import Cycle
    from .situation.field import Situation
    from .situation.rules import Rule, reflect
    from .situation.signals import Phrase, Signal

__all__ = ["Awareness", "Cycle", "Phrase", "Rule", "Signal", "Situation", "UnifiedAwarenessClock", "reflect"]

_MODULES = {
    "Awareness": "features.cycle.awareness",
    "UnifiedAwarenessClock": "features.cycle.awareness",
    "Cycle": "features.cycle.cycle",
    "Situation": "situation.field",
    "Rule": "situation.rules",
    "reflect": "situation.rules",
    "Phrase": "situation.signals",
    "Signal": "situation.signals",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
