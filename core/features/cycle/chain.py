"""The 36 cycles: each one's colour in CIE LCh(ab), and the steps between them."""

import math
from collections.abc import Iterable
from itertools import pairwise

CYCLE_COUNT = 36
_BREAK_COUNT = 4
_VERTEX_COUNT = 6

Lch = tuple[float, float, float]

# The colour chain published with Gay.jl, under illuminant D65.
CHAIN: tuple[Lch, ...] = (
    (9.9531, 89.1212, 109.1667),
    (95.6434, 75.6946, 40.5789),
    (68.8331, 52.5862, 305.8776),
    (77.0127, 50.7198, 224.5771),
    (80.3068, 31.0093, 338.5669),
    (87.1076, 8.7138, 80.1984),
    (75.9247, 57.1318, 317.5859),
    (67.3330, 62.4733, 107.9047),
    (12.0168, 39.7908, 54.0186),
    (20.2494, 6.3167, 181.2856),
    (68.9213, 3.9627, 82.5450),
    (28.6853, 29.2883, 223.2714),
    (4.3424, 13.5000, 133.4646),
    (27.4148, 8.7352, 19.4217),
    (90.6523, 34.2110, 66.9329),
    (25.7168, 1.6657, 234.3551),
    (58.8038, 2.1898, 350.1805),
    (50.5421, 46.7379, 57.4517),
    (62.1299, 72.5037, 124.2193),
    (7.2552, 98.8670, 8.5730),
    (73.6789, 64.1617, 260.5478),
    (49.0660, 85.5860, 3.2767),
    (45.3616, 69.5737, 51.3370),
    (66.3682, 87.3852, 164.9693),
    (96.1568, 16.5270, 149.0260),
    (21.9156, 19.0148, 188.7140),
    (45.1721, 17.0858, 219.2433),
    (52.5088, 64.5489, 1.3100),
    (63.4002, 30.3948, 286.8702),
    (74.1114, 47.6001, 90.9767),
    (38.5542, 73.8565, 313.2574),
    (41.2189, 15.4399, 106.0578),
    (62.3404, 56.6057, 308.4556),
    (93.8957, 17.9407, 320.5515),
    (13.4250, 60.8748, 259.6538),
    (57.7622, 22.2233, 161.6156),
)


def breaks() -> list[tuple[int, float]]:
    """The longest steps between neighbours: the cycle that each leaves, and its length."""
    return _largest(_steps(), _BREAK_COUNT)


def vertices() -> list[tuple[int, float]]:
    """The cycles that stand furthest from both neighbours, each with the sum of those two steps."""
    return _largest(map(sum, pairwise([0.0, *_steps(), 0.0])), _VERTEX_COUNT)


def _largest(by_cycle: Iterable[float], count: int) -> list[tuple[int, float]]:
    return sorted(enumerate(by_cycle), key=lambda pair: -pair[1])[:count]


def _steps() -> list[float]:
    return [_distance(first, second) for first, second in pairwise(CHAIN)]


def _distance(first: Lch, second: Lch) -> float:
    turn = abs(first[2] - second[2]) % 360
    return math.hypot(first[0] - second[0], first[1] - second[1], min(turn, 360 - turn) / 4)
