"""A signal: the only thing that can change the situation."""

import json
from typing import Any, Literal, NamedTuple, NoReturn, cast

from ..errors import InputError
from ..formats.text import one_line

Truth = Literal["Y", "N", "UN"]


class Phrase(NamedTuple):
    """A statement that is true (`Y`), false (`N`) or unknown (`UN`), with what goes with it."""

    phrase: str
    tv: Truth
    response: tuple[Any, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"phrase": self.phrase, "tv": self.tv, "response": list(self.response)}


class Signal(NamedTuple):
    id: str
    ic_id: str  # the rule or component that reflected it
    intention: str
    phrases: tuple[Phrase, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "icId": self.ic_id,
            "intention": {"id": self.intention},
            "pulses": [phrase.to_json() for phrase in self.phrases],
        }

    @classmethod
    def from_json(cls, value: object) -> "Signal":
        """Raises `ValueError` that names the key and the value at fault."""
        signal = _object(value, "a signal")
        identity = _name(signal.get("id"), "id"), _name(signal.get("icId"), "icId")
        intention = _name(_object(signal.get("intention"), "intention").get("id"), "intention.id")
        pulses = _list(signal.get("pulses"), "pulses")
        return cls(*identity, intention, tuple(parse_phrase(p, f"pulses[{n}]") for n, p in enumerate(pulses)))


def parse_phrase(value: object, key: str) -> Phrase:
    pulse = _object(value, key)
    truth = pulse.get("tv")
    if not isinstance(truth, str) or truth.strip().upper() not in ("Y", "N", "UN"):
        _refuse(f"{key}.tv", "Y, N or UN", truth)
    response = _list(pulse.get("response", []), f"{key}.response")
    phrase = _name(pulse.get("phrase"), f"{key}.phrase")
    return Phrase(phrase, cast(Truth, truth.strip().upper()), tuple(response))


def _object(value: object, key: str) -> dict[str, Any]:
    return cast("dict[str, Any]", value) if isinstance(value, dict) else _refuse(key, "an object", value)


def _list(value: object, key: str) -> list[Any]:
    return cast("list[Any]", value) if isinstance(value, list) else _refuse(key, "a list", value)


def _name(value: object, key: str) -> str:
    return value if isinstance(value, str) and value.strip() else _refuse(key, "some text", value)


def _refuse(key: str, wanted: str, value: object) -> NoReturn:
    found = "missing" if value is None else one_line(json.dumps(value, ensure_ascii=False, default=repr), 60)
    raise InputError(f"{key} must be {wanted}, but is {found}")
