"""The arithmetic of awareness: entropy, the trits that come from it, and balance modulo 3."""

import math
from collections import Counter
from collections.abc import Iterable

MINUS, ERGODIC, PLUS = -1, 0, 1
TRIT_NAMES = {MINUS: "MINUS", ERGODIC: "ERGODIC", PLUS: "PLUS"}

# What one tool call writes to the ledger. Each sums to zero.
NORMAL_TRIAD = (1, -1, 0)
INTERRUPTED_TRIAD = (-1, 0, 1)
RECOVERY_TRIAD = (0, 1, -1)

LOW_ENTROPY_BITS = 1.0
HIGH_ENTROPY_BITS = 2.5
ORDINARY_ENTROPY_BITS = 2.59

_UNHEALTHY_SHARE = 0.3
_HEALTHY_SHARE = 0.1
_RAPID_CHANGES = 5


def shannon_entropy(names: Iterable[str]) -> float:
    """In bits; 0 when every name is the same."""
    counts = Counter(names)
    total = counts.total()
    return math.fsum(count / total * math.log2(total / count) for count in counts.values())


def entropy_trit(bits: float | None) -> int:
    if bits is None:
        return ERGODIC
    bits = round(bits, 9)  # a value exactly on a threshold must not tip over by rounding error
    if bits < LOW_ENTROPY_BITS:
        return MINUS
    return PLUS if bits > HIGH_ENTROPY_BITS else ERGODIC


def reconfiguration_trit(changes: int, violations: int) -> int:
    share = violations / changes if changes else 0
    if share > _UNHEALTHY_SHARE:
        return MINUS
    return PLUS if changes >= _RAPID_CHANGES and share <= _HEALTHY_SHARE else ERGODIC


def injection(trits: Iterable[int]) -> int | None:
    """The trit that would bring the sum to 0 modulo 3, or `None` when it is there already."""
    return (None, MINUS, PLUS)[sum(trits) % 3]
