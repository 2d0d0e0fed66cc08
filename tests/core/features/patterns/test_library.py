from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.rewriting import findings_in, rewriter, source_of
from tidelamp.core.errors import InputError
from tidelamp.core.features.patterns.parsing.syntax import PYTHON
from tidelamp.core.features.patterns.rewrites.findings import judged, s_score
from tidelamp.core.features.patterns.rewrites.library import builtin_patterns, parse_user_patterns
from tidelamp.core.features.patterns.rewrites.rewriter import Rewriter


def with_own(before, after, code, language="python", name="app.py"):
    text = (
        f"[[pattern]]\nname = 'mine'\nlanguage = '{language}'\nbefore = '''{before}'''\nafter = '''{after}'''"
    )
    library = builtin_patterns() + parse_user_patterns(text.encode())
    return Rewriter(library).findings(source_of(code, name))


@pytest.mark.parametrize(
    ("before", "after", "code", "result"),
    [
        ("len($X) == 0", "not $X", "if len(a or b) == 0: pass", "not (a or b)"),
        ("len($X) == 0", "not $X", "y = len(a) == 0 or z", "not a"),
        ("negate($X)", "-$X", "y = negate(a).real", "(-a)"),
        (
            "logging.getLogger().info($$$ARGS)",
            "log($$$ARGS)",
            "logging.getLogger().info(a, b=1)",
            "log(a, b=1)",
        ),
        ("$T = $A\n$A = $B\n$B = $T", "$A, $B = $B, $A", "tmp = a\na = b\nb = tmp\n", "a, b = b, a"),
        (
            "$L.acquire()\ntry:\n    $$$BODY\nfinally:\n    $L.release()",
            "with $L:\n    $$$BODY",
            "if x:\n  m.acquire()\n  try:\n    a()\n    b()\n  finally:\n    m.release()\n",
            "with m:\n    a()\n    b()",
        ),
    ],
)
def test_an_own_pattern_is_a_suggestion(before, after, code, result):
    assert [(finding.after, finding.safe) for finding in with_own(before, after, code)] == [(result, False)]


def test_an_own_typescript_pattern_passes_over_javascript():
    pattern = "$X as unknown as string", "String($X)"
    assert with_own(*pattern, "let a = b as unknown as string;", "typescript", "a.ts")[0].after == "String(b)"
    assert with_own(*pattern, "let a = b;", "typescript", "a.js") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = 'a'", r"must start with a line \[\[pattern\]\]"),
        ("[[pattern]]\nname = 'a'\nbefore = 'f($X)'", "pattern 1: .*missing .*after"),
        ("[[pattern]]\nname = 'a'\nbefore = 'f($X'\nafter = '$X'", "its before is not python code"),
        ("[[pattern]]\nname = 'a'\nbefore = 'f($X)'\nafter = '$Y'", r"uses \$Y"),
        ("[[pattern]]\nname = 'a'\nbefore = '$X'\nafter = '1'", "would match anything"),
        ("[[pattern]]\nname = 'map'\nbefore = 'f(1)'\nafter = '1'", "map is taken"),
        ("[[pattern]]\nname = 'a'\nsafe = 'yes'", "unknown field `safe`"),
    ],
)
def test_a_mistake_in_own_patterns_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_user_patterns(text.encode())


CODE_BITS = st.lists(
    st.sampled_from(["$X", "$$$A", "f(", ")", " = ", "\n", "    ", "if ", ":", "1", ", ", "#", ";"]),
    max_size=6,
)


@given(st.binary(max_size=40), CODE_BITS.map("".join), CODE_BITS.map("".join), st.sampled_from(["py", "js"]))
def test_junk_patterns_are_refused_or_work(junk, before, after, language):
    with suppress(InputError):
        assert parse_user_patterns(junk) == ()
    with suppress(InputError):
        found = with_own(before, after, "x = f(1, 1)\nf()\n", language, f"a.{language}")
        assert not any(finding.safe for finding in found)


@pytest.mark.parametrize(
    ("body", "after"),
    [
        (
            "let r: number[] = [];\nfor (const x of xs) r.push(x * 2);",
            "let r: number[] = xs.map((x) => x * 2);",
        ),
        ("const r = [];\nfor (const x of xs) { if (x) { r.push(x); } }", "const r = xs.filter((x) => x);"),
        (
            "const r = []\nfor (const x of a || b) { if (x) r.push({ x }) }",
            "const r = (a || b).filter((x) => x).map((x) => ({ x }))",
        ),
        (
            "let total = 0;\nfor (const x of xs) { total += x.size; }",
            "let total = xs.reduce((sum, x) => sum + x.size, 0);",
        ),
        ("for (const x of xs) { if (x > 1) return true; }\nreturn false;", "return xs.some((x) => x > 1);"),
    ],
)
def test_javascript_loops_are_only_suggestions(body, after):
    found = findings_in(f"function f(xs) {{\n{body}\n}}", "app.ts")
    assert [(finding.after, finding.safe) for finding in found] == [(after, False)]


@pytest.mark.parametrize("name", ["a.js", "a.ts"])
@pytest.mark.parametrize(
    ("loop", "test"),
    [
        ("for (var item of xs) if (item.ok) r.push(item);", "item.ok"),
        ("for (const item of xs) { if (!item.ok) continue; r.push(item); }", "item.ok"),
        ("for (const item of xs) { if (item.a > 1) continue; r.push(item); }", "!(item.a > 1)"),
        ("for (let i = 0; i < xs.length; i++) { if (xs[i].ok) r.push(xs[i]); }", "item.ok"),
        ("for (let n = 0; n < xs.length; n += 1) { const item = xs[n]; if (item) r.push(item); }", "item"),
        ("xs.forEach((item) => { if (item.ok) r.push(item); });", "item.ok"),
        ("xs.forEach(item => { if (item.no) return; r.push(item); });", "!item.no"),
        ("xs.forEach(function (item) { if (item.ok) r.push(item); });", "item.ok"),
        ("for (let i = 0; i < xs.length; i += 2) { if (xs[i].ok) r.push(xs[i]); }", None),
        ("for (let i = 1; i < xs.length; i++) { if (xs[i].ok) r.push(xs[i]); }", None),
        ("for (let i = 0; i < xs.length; i++) { if (xs[i].ok) r.push(i); }", None),
        ("for (let i = 0; i < xs.length; i++) { if (a.xs[i]) r.push(xs[i]); }", None),
        ("for (let i = 0; i < xs.length; i++) { if (xs[i] > item) r.push(xs[i]); }", None),
        ("for (let i = 0; i < xs.length; i++) { const x = xs[i]; if (i % 2) r.push(x); }", None),
        ("for (const x of xs) { if (x.no) return; r.push(x); }", None),
        ("xs.forEach((x, i) => { if (i % 2) r.push(x); });", None),
        ("xs.forEach(function (x) { if (this.ok) r.push(x); });", None),
    ],
)
def test_javascript_loops_are_found_in_their_usual_spellings(name, loop, test):
    found = findings_in(f"function f(xs) {{\nconst r = [];\n{loop}\n}}", name)
    wanted = [(f"const r = xs.filter((item) => {test});", False)] if test else []
    assert [(finding.after, finding.safe) for finding in found] == wanted


@pytest.mark.parametrize("name", ["a.js", "a.ts"])
@pytest.mark.parametrize("word", ["const", "let"])
@pytest.mark.parametrize(("step", "call"), [("total += order.price", ".reduce("), ("total++", ".length")])
def test_a_loop_with_a_test_and_an_accumulator_is_found_in_scripts(name, word, step, call):
    declared = "total: number" if name == "a.ts" else "total"
    loop = f"for ({word} order of orders) {{\n    if (order.paid) {{\n      {step};\n    }}\n  }}"
    (found,) = findings_in(
        f"function f(orders) {{\n  let {declared} = 0;\n  {loop}\n  return total;\n}}\n", name
    )
    assert ".filter((order) => order.paid)" in found.after
    assert call in found.after
    assert not found.safe


@pytest.mark.parametrize(
    ("start", "head", "step", "after"),
    [
        ("0", "of xs", "++r;", "xs.filter((x) => x.ok).length"),
        ("0", "of xs", "r += 1;", "xs.filter((x) => x.ok).length"),
        ("false", "of xs", "r = true; break;", "xs.some((x) => x.ok)"),
        ("new Set()", "of xs", "r.add(x.id);", "new Set(xs.filter((x) => x.ok).map((x) => x.id))"),
        ("new Map()", "of xs", "r.set(x.id, x);", "new Map(xs.filter((x) => x.ok).map((x) => [x.id, x]))"),
        ("{}", "of xs", "r[x.id] = x;", "Object.fromEntries(xs.filter((x) => x.ok).map((x) => [x.id, x]))"),
        ("[]", "in xs", "r.push(x);", "Object.keys(xs).filter((x) => x.ok)"),
        ("[]", "of xs.values()", "r.push(x);", "[...xs.values()].filter((x) => x.ok)"),
        ("0", "of xs.toLowerCase()", "r++;", None),
    ],
)
def test_scripts_have_the_accumulators_that_python_has(start, head, step, after):
    loop = f"for (const x {head}) {{\n    if (x.ok) {{\n      {step}\n    }}\n  }}"
    found = findings_in(f"function f(xs) {{\n  let r = {start};\n  {loop}\n}}\n", "a.js")
    assert [(each.after, each.safe) for each in found] == ([(f"let r = {after};", False)] if after else [])


def test_a_mutation_is_kept_only_where_it_beats_both_parents():
    code = "def f(xs):\n    r = []\n    for x in xs:\n        r.append(x.{})\n    return r\n"
    (kept,) = findings_in(code.format("size"))
    assert (kept.pattern, kept.after) == ("map+return_directly", "return [x.size for x in xs]")
    assert [parent.name for parent in rewriter().patterns[kept.pattern].parents] == ["map", "return_directly"]
    # In a long block, the name is worth more than the line that it takes.
    assert [finding.pattern for finding in findings_in(code.format("size" * 80))] == ["map"]


def test_the_score_is_the_saving_less_the_penalty():
    before = "value = compute(first) + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0"

    def penalty(after, old=before, **options):
        return pytest.approx(1 - len(after) / len(old) - s_score(old, after, PYTHON, **options), abs=0.001)

    assert penalty("value = compute(first)") == 0
    assert penalty("value = f(g(h(first)))") == 0.10  # two levels deeper
    assert penalty("compute(first)") == 0.03  # a name lost
    assert penalty("value = compute(first)", old=f"{before}  # why") == 0.15
    assert penalty("x = 1; y = 2", old="x = 1\ny = 2\n" + "pass\n" * 4, width=10) == 0.01
    assert s_score("a = 1", "a = 1 + 1", PYTHON) == 0
    assert (judged(0.5, 1), judged(0.5, 5), judged(0.1, 1)) == (0.3, 0.5, 0)


def test_the_score_prefers_clear_to_short():
    def score(code, name):
        return max((finding.score for finding in findings_in(code, name)), default=0)

    def choice(yes, no):
        branches = f"  if (x === y) {{\n    return {yes};\n  }} else {{\n    return {no};\n  }}"
        return f"function f(x, y) {{\n{branches}\n}}"

    search = "def f(rows):\n    for row in rows:\n        if row.is_finished and row.owner is None:\n"
    search += "            return True\n    return False\n"
    dense = score(choice("x !== 0 || 1 / x === 1 / y", "x !== x && y !== y"), "a.js")
    assert dense < 0.1 < score(choice("first(x)", "second(y)"), "a.js") < score(search, "a.py")
