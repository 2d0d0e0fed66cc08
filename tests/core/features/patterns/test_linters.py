"""Ruff's C4 and SIM rules find nothing new in what safe rewrites write."""

import json
import random
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec

from support.needs import missing
from support.rewriting import findings_in, rewriter, safely_rewritten
from tidelamp.core.features.patterns.rewrites.matching import HOLE

SOURCES = [
    "xs", "xs", "xs.items()", "range(9)", "sorted(xs)", "list(xs)", "tuple(xs)", "set(xs)", "reversed(xs)",
    "[1, 2]", "(1, 2)", "[-y for y in xs]", "(-y for y in xs)", "zip(xs, a)",
]  # fmt: skip
VALUES = [
    "x", "x", "x", "y", "a", "None", "True", "False", "0", "a.b", "a[x]", "[]", "g(x)", "(x, y)", "not a",
    "x == a", "x != a", "x in a", "x not in a", "x is None", "a or x", "-a",
]  # fmt: skip
FRAMES = ["{0}", "{0}", "{0}", "if a:\n{1}\nelse:\n    out = a", "if a:\n    out = 1\nelse:\n{1}"]
PATTERNS = [each for each in rewriter().patterns.values() if each.language.is_python and not each.caution]


def indented(code):
    return "\n".join(f"    {line}" for line in code.split("\n"))


def function(seed):
    choose = random.Random(seed).choice
    before = choose([each for each in PATTERNS if bool(each.parents) == (seed % 3 == 0)]).before
    names = {"RESULT": ["out"], "LIST": ["out"], "NAME": ["item"], "X": ["x", "x", "x, y"], "Y": ["y"]}
    choices = names | {"XS": SOURCES, "YS": SOURCES}
    fills = {hole: choose(choices.get(hole.strip("$2"), VALUES)) for hole in sorted(HOLE.findall(before))}
    body = HOLE.sub(lambda hole: fills[hole[0]], before)
    body = choose(FRAMES).format(body, indented(body))
    start = "    out = [0]\n" if before.startswith("for") else ""
    return f"def f(xs, a, g):\n{start}{indented(body)}\n"


def objections(folder, codes):
    folder.mkdir()
    for number, code in enumerate(codes):
        (folder / f"{number}.py").write_text(code)
    options = ["--isolated", "--no-cache", "--select", "C4,SIM", "--output-format", "json"]
    done = subprocess.run([sys.executable, "-m", "ruff", "check", *options, folder], capture_output=True)
    found = json.loads(done.stdout)
    return Counter((codes_index(each["filename"], folder), each["code"]) for each in found)


def codes_index(filename, folder):
    return int(filename[len(str(folder)) + 1 : -len(".py")])


def parses(code):
    try:
        return compile(code, "", "exec")
    except SyntaxError:
        return False


def test_ruff_has_no_new_objection(tmp_path, recwarn):
    if not find_spec("ruff"):
        missing("ruff is not installed")
    before = list(filter(parses, map(function, range(1200))))
    after = list(map(safely_rewritten, before))
    assert sum(old != new for old, new in zip(before, after, strict=True)) > 250
    old = objections(tmp_path.resolve() / "before", before)
    new = objections(tmp_path.resolve() / "after", after) - old
    assert [(rule, after[number]) for number, rule in new] == []
    unguarded = [
        code.replace(finding.before, finding.after)
        for code in before[:200]
        for finding in findings_in(code)
        if "linter" in finding.doubt
    ]
    assert len({rule for _, rule in objections(tmp_path.resolve() / "doubted", unguarded)}) > 2


def test_a_copying_loop_becomes_a_call():
    code = "def f(xs):\n    out = set()\n    for x in {}:\n        out.add(x)\n    return out\n"
    found = [findings_in(code.format(source))[0] for source in ("xs", "range(3)")]
    assert [(each.after, each.safe) for each in found] == [
        ("return set(xs)", False),
        ("return set(range(3))", True),
    ]
