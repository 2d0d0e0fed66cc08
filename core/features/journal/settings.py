"""The settings of the coherence reading."""

from typing import NamedTuple

from ...store.settings import Constraint, Setting, Settings


class Weights(NamedTuple):
    recency: float = 0.50
    energy_24h: float = 0.25
    rhythm: float = 0.15
    chrono_utc: float = 0.10


class Thresholds(NamedTuple):
    """The strength at which each label begins."""

    stirring: float = 0.20
    coherent: float = 0.50
    resonant: float = 0.80


def _table(name: str, defaults: Weights | Thresholds, help_text: str) -> tuple[Setting[float], ...]:
    return tuple(
        Setting(f"coherence.{name}.{field}", default, "" if number else help_text, range=(0, 1))
        for number, (field, default) in enumerate(defaults._asdict().items())
    )


BRIDGE = Setting(
    "coherence.bridge",
    False,
    "Copy each deliberate reading into medulla.last_coherence in the project's data/state.json.",
)
_WEIGHTS = _table("weights", Weights(), "They must add up to 1.")
_THRESHOLDS = _table("thresholds", Thresholds(), "The strength at which each label begins.")


def weights_of(settings: Settings) -> Weights:
    return Weights(*map(settings.get, _WEIGHTS))


def thresholds_of(settings: Settings) -> Thresholds:
    return Thresholds(*map(settings.get, _THRESHOLDS))


def _weights_problem(settings: Settings) -> str | None:
    total = sum(weights_of(settings))
    problem = f"coherence.weights ({', '.join(Weights._fields)}) must add up to 1, not {total:g}"
    return problem if abs(total - 1) > 0.001 else None


def _thresholds_problem(settings: Settings) -> str | None:
    stirring, coherent, resonant = thresholds_of(settings)
    problem = "coherence.thresholds must rise: stirring, then coherent, then resonant"
    return None if stirring < coherent < resonant else problem


PARTS = (
    BRIDGE,
    *_WEIGHTS,
    *_THRESHOLDS,
    Constraint(_WEIGHTS, _weights_problem),
    Constraint(_THRESHOLDS, _thresholds_problem),
)
