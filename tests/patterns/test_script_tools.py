"""Code that Prettier and `tsc --strict` accept is still accepted after every safe rewrite."""

import random
import re
import subprocess

import pytest

from support.needs import need_programs
from support.rewriting import safely_rewritten

pytestmark = pytest.mark.slow

VALUES = [
    "a", "null", "undefined", "[]", "[1]", "1", '"one"', "true", "false", "{ done: true }",
    "{ size: 1 }", "{}",
    "a ?? n", "a || n", "a && n", "n > 1", "!a", "typeof a === 'string'", "a as string", "n satisfies number",
    "await a", "(n = 2)", "(n++, a)", "() => 1", "function () {}", "dog", "animal", "new Set()", "`${n}`",
    "-n", "a!", "a?.length", "f(a, n - 1)", "{\nwide: 1 }", '"日本語のとても長い文字列です"', "'x' in dog",
    "Math.max(n, 1000000, 2000000, 3000)", "Math.min(n, 1000000, 20000000)",
]  # fmt: skip
USES = ["", "out?.push(n);", "out?.toString();", "out = 1;", "if (out && 'bark' in out) out.bark();"]
FORMS = [
    "let out;\nif (TEST) { out = YES; } else { out = NO; }\nUSE\nreturn out;",
    "let out = null;\nif (TEST) out = YES; else out = NO;\nUSE\nreturn out;",
    "let out: unknown;\nif (TEST) { out = YES; } else { out = NO; }\nreturn out;",
    "if (TEST) { return YES; } else { return NO; }",
    "if (TEST) { return true; } else { return false; }",
    "if (TEST) { return false; } else { return true; }",
]
HEAD = "declare const animal: { legs: 4 }, dog: { legs: 4; bark(): void };\n"
HAZARDS = [
    "function f(a: boolean) { let o;\nif (a) { o = null; } else { o = []; }\no?.push(1); return o; }",
    "function f(n: number) {\nif (n) { return f(n - 1); } else { return 0; }\n}",
    "function f(a: string | number) {\n"
    "if (typeof a === 'string') { return true; } else { return false; }\n}\n"
    "[1, 'a'].filter(f).push(2);",
]


def program(seed):
    choose = random.Random(seed).choice
    body = re.sub("TEST|YES|NO", lambda _: choose(VALUES), choose(FORMS)).replace("USE", choose(USES))
    kind = "async function" if "await" in body else "function"
    result = choose(["", ": unknown"]) if kind == "function" else ""
    return f"{HEAD}export {kind} f(a: string | null, n: number){result} {{\n{body}\n}}\n"


def save(folder, codes):
    folder.mkdir()
    for number, code in enumerate(codes):
        (folder / f"{number}.ts").write_text(code, "utf-8")
    return [f"{number}.ts" for number in range(len(codes))]


def formatted(folder, codes):
    names = save(folder, codes)
    subprocess.run(["prettier", "--no-config", "--write", "."], cwd=folder, check=True, capture_output=True)
    return [(folder / name).read_text("utf-8") for name in names]


def refused_by_tsc(folder, codes):
    command = ["tsc", "--strict", "--noEmit", "--target", "es2022", *save(folder, codes)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return set(map(int, re.findall(r"^(\d+)\.ts\(", done.stdout, re.MULTILINE)))


def test_prettier_and_tsc_accept_what_is_written(tmp_path):
    need_programs("prettier", "tsc")
    before = formatted(
        tmp_path / "before", [*(f"export {each}" for each in HAZARDS), *map(program, range(1200))]
    )
    after = [safely_rewritten(code, "a.ts") for code in before]
    changed = {number for number, code in enumerate(after) if code != before[number]}
    again = formatted(tmp_path / "after", after)
    assert [(after[number], again[number]) for number in changed if again[number] != after[number]] == []
    broken = refused_by_tsc(tmp_path / "old", before)
    assert [after[number] for number in refused_by_tsc(tmp_path / "new", after) - broken] == []
    print(f"\n{len(changed)} rewrites stay formatted; the {len(changed - broken)} that compiled still do")
    assert len(changed - broken) > 120
    unguarded = [safely_rewritten(code, "a.ts", guarded=False) for code in before[: len(HAZARDS)]]
    assert refused_by_tsc(tmp_path / "unguarded", unguarded) - broken == set(range(len(HAZARDS)))
