"""The fuzz targets on a fixed set of damaged inputs."""

import random

import pytest

from support.fuzz_targets import SEEDS

SPLINTERS = [
    b"\0",
    b"\xff",
    b"\r",
    b"\n",
    b'"',
    b"-",
    b"9" * 400,
    b"1e999",
    b"nan",
    b"\\ud800",
    b"\xef\xbb\xbf",
    b"[[",
    b"",
]


def damaged(raw, chance):
    for _ in range(chance.randint(0, 4)):
        start = chance.randrange(len(raw) + 1)
        splinter = chance.choice([*SPLINTERS, chance.randbytes(2), raw[: chance.randint(0, 40)]])
        raw = raw[:start] + splinter + raw[start + chance.randint(0, 6) :]
    return raw


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_damaged_input_breaks_no_promise(target, tmp_path):
    chance = random.Random(target.__name__)
    for number in range(80):
        raw = SEEDS[target].encode("utf-8" if number % 5 else "utf-16")
        target(damaged(raw, chance), tmp_path / str(number))
