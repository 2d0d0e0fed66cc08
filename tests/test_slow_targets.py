"""`make test` leaves the slow tests out, so one that no other target names would never run."""

import re

from support.needs import ROOT


def test_every_file_with_a_slow_test_is_named_by_a_make_target():
    recipes = "\n".join(path.read_text("utf-8") for path in ROOT.glob("tests/*/*.mk")).replace("\\\n", " ")
    commands = [line for line in recipes.splitlines() if re.search(r"pytest .*-m (slow|'')", line)]
    named = {ROOT / word for line in commands for word in line.split() if word.startswith("tests/")}
    slow = [path for path in ROOT.glob("tests/**/test_*.py") if re.search(rb"mark\.slow", path.read_bytes())]
    assert slow
    assert [path for path in slow if named.isdisjoint([path, *path.parents])] == []
