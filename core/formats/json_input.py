"""Reads JSON that another program wrote, which may be malformed."""

import json
import math
from collections.abc import Iterable
from typing import Any, cast

from ..errors import InputError

MAX_DEPTH = 100
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def parse_json(text: str | bytes) -> Any:
    """Return the value in `text`. Anything malformed, infinite or too deep raises `InputError`."""
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        raise InputError(f"it is not JSON ({error.msg} at {place})") from None
    except ValueError as error:
        raise InputError(f"it is not JSON ({error})") from None
    _check_depth(value)
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is no finite number")
    return number


def _check_depth(value: Any) -> None:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = cast("list[Any]", [item for item in level if isinstance(item, list | dict)])
        if not containers:
            return
        level = [child for item in containers for child in _children(item)]
    raise InputError(_TOO_DEEP)


def _children(container: Any) -> Iterable[Any]:
    return container.values() if hasattr(container, "values") else container
