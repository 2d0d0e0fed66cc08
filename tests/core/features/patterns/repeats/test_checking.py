"""What counts as a new repeat, in real repositories."""

import os
import textwrap

import pytest

from support.git import Repository
from support.needs import posix_only
from support.repeats import SLUG, SLUG_COPY
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.patterns.repeats import changes, index
from tidelamp.core.features.patterns.repeats.checking import check_changes
from tidelamp.core.features.patterns.summary import memory_folder

RETRY = """\
export async function retry(task, attempts) {
  let lastError;
  for (let n = 0; n < attempts; n++) {
    try {
      return await task(n);
    } catch (error) {
      lastError = error;
      await sleep(Math.min(2 ** n * 100, 5000));
    }
  }
  throw new Error(`gave up: ${lastError.message}`);
}
"""
RETRY_COPY = """\
export const again = async <T>(job: (n: number) => Promise<T>, times: number): Promise<T> => {
  let failure: unknown
  for (let i = 0; i < times; i++) {
    try { return await job(i) }
    catch (e) {
      console.warn('retrying', i)
      failure = e as Error
      await sleep(Math.min(2 ** i * 100, 5000))
    }
  }
  throw new Error(`gave up: ${failure!.message}`)
}
"""
SLUG_LINES = SLUG_COPY.split("\n")[1:-2]
OTHER_WORK = "    page = store.fetch(title)\n    while page.is_locked():\n        page.wait(3)\n"


@pytest.fixture
def work(user, tmp_path):
    return Work(user, tmp_path.resolve() / "my projéct")


class Work(Repository):
    def __init__(self, user, path, *options):
        super().__init__(path, *options)
        self.folders = user.folders
        self.write({"util.py": SLUG, "net.js": RETRY}, commit=True)

    def write(self, files, commit=False):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        if commit:
            self.git("add", "--all")
            self.git("commit", "-m", "Change")

    def advice(self, files=(), **options):
        self.write(dict(files))
        return [each.advice for each in check_changes(self.folders, self.path, **options).repeats]


FOUND = ["`make_slug` repeats `util.slugify`; call that"]
DIFFERS = ["`make_slug` repeats `util.slugify`; share one helper"]


@pytest.mark.parametrize(
    "copy",
    [
        SLUG_COPY,
        "import re\nfrom util import STOP_WORDS\n" + SLUG_COPY.replace('"', "'"),
        SLUG_COPY.replace("(title):", '(title: str) -> str:\n    """A slug."""\n    # why'),
        b"\xef\xbb\xbf" + SLUG_COPY.replace("\n", "\r\n").encode(),
        SLUG_COPY + "\n\ndef half_written(:\n",
    ],
    ids=["renamed", "imports", "typed", "windows", "broken"],
)
def test_a_disguised_copy_is_found(work, copy):
    work.write({"util.py": f"import re\nSTOP_WORDS = ()\n{SLUG}"}, commit=True)
    assert work.advice({"new.py": copy}) == FOUND


@pytest.mark.parametrize(
    "copy",
    [
        SLUG_COPY.replace("    return", "    log.debug('made %s', title)\n    return"),
        SLUG_COPY.replace(SLUG_LINES[1] + "\n", ""),
        SLUG_COPY.replace(SLUG_LINES[1], "    title = unidecode(title)"),
        SLUG_COPY.replace(SLUG_LINES[1], "    with lock:\n    " + SLUG_LINES[1]),
        f"@transaction.atomic\n{SLUG_COPY}",
        SLUG_COPY.replace("(title):", "(title='untitled'):"),
        SLUG_COPY.replace("if word not", "if title not"),
        f"STOP_WORDS = ('le', 'la')\n{SLUG_COPY}",
        f"from french import STOP_WORDS\n{SLUG_COPY}",
        f"import regex as re\n{SLUG_COPY}",
    ],
)
def test_a_copy_that_does_more_or_less_or_means_other_things_is_not_to_be_replaced(work, copy):
    work.write({"util.py": f"import re\nSTOP_WORDS = ()\n{SLUG}"}, commit=True)
    assert work.advice({"new.py": copy}) == DIFFERS


def test_a_statement_that_moved_into_a_lock_counts_as_a_difference(work):
    locked = SLUG.replace(":\n", ":\n    with lock:\n    ", 1)
    work.write({"util.py": locked}, commit=True)
    copy = locked.replace("slugify", "make_slug").replace("    text = text.enc", "        text = text.enc")
    assert work.advice({"new.py": copy}) == DIFFERS


@pytest.mark.parametrize(
    ("original", "copy", "can_call"),
    [
        ({"util.py": SLUG.replace("slugify", "_slugify")}, "new.py", False),
        ({"util.py": f"import new\n{SLUG}"}, "new.py", False),
        ({"make-pages.py": SLUG}, "new.py", False),
        ({"my-tools/util.py": SLUG}, "app/new.py", False),
        ({"my-app/util.py": SLUG}, "my-app/new.py", True),
        ({"a/_util.py": SLUG}, "b/new.py", False),
        ({"a/_util.py": SLUG}, "a/inner/new.py", True),
        ({"a/__init__.py": SLUG}, "b/new.py", True),
        ({"__init__.py": SLUG}, "new.py", True),
        ({"a/util.py": f"from . import new\n{SLUG}"}, "a/new.py", False),
        ({"util.py": f"{SLUG}print(slugify(input()))\n"}, "new.py", False),
        ({"util.py": f"{SLUG}if __name__ == '__main__':\n    main()\n"}, "new.py", True),
        ({"a/util.py": SLUG, "a/requirements.txt": ""}, "b/new.py", False),
        ({"examples/util.py": SLUG}, "new.py", False),
        ({"util.py": SLUG}, "app/migrations/first.py", False),
        ({"a/util.py": SLUG, "a/pyproject.toml": "", "b/pyproject.toml": ""}, "b/new.py", False),
        ({"a/util.py": SLUG, "a/pyproject.toml": ""}, "a/inner/new.py", True),
        ({"net.js": RETRY}, "new.ts", True),
        ({"net.ts": RETRY}, "new.js", False),
        ({"net.js": RETRY.removeprefix("export ")}, "new.js", False),
        ({"net.js": RETRY.removeprefix("export ") + "module.exports = { retry };\n"}, "new.js", True),
        ({"net.js": f"(() => {{\n{RETRY.removeprefix('export ')}}})();\n"}, "new.js", False),
    ],
)
def test_only_what_can_be_reached_is_to_be_called(work, original, copy, can_call):
    work.write({"util.py": "", "net.js": ""} | original, commit=True)
    (advice,) = work.advice({copy: SLUG_COPY if copy.endswith(".py") else RETRY.replace("retry", "again")})
    assert advice.endswith("call that") == can_call


@pytest.mark.parametrize(
    ("later", "can_call"),
    [
        ("slugify = cache(slugify)", False),
        ("def slugify(text):\n    return text", False),
        ("if DEBUG:\n    slugify = traced(slugify)", False),
        ("try:\n    from fast import (\n        slugify,\n    )\nexcept ImportError:\n    pass", False),
        ("del slugify", False),
        ("def patch():\n    global slugify\n    slugify = str", False),
        ("FILTERS = dict(\n    slugify=slugify,\n)", True),
        ("class Page:\n    def slugify(self):\n        return slugify(self.title)", True),
        ("def other(slugify):\n    slugify = slugify or str", True),
    ],
)
def test_a_name_that_later_means_something_else_is_not_to_be_called(work, later, can_call):
    work.write({"util.py": f"{SLUG}{later}\n"}, commit=True)
    assert work.advice({"new.py": SLUG_COPY}) == (FOUND if can_call else DIFFERS)


BARE_RETRY = RETRY.removeprefix("export ")
COMMON_RETRY = f"{BARE_RETRY}module.exports = {{ retry }};\n"


@pytest.mark.parametrize(
    ("original", "name", "copy", "can_call"),
    [
        (RETRY, "new.js", COMMON_RETRY, False),
        (RETRY, "new.js", f"const fs = require('fs');\n{BARE_RETRY}", False),
        (RETRY, "new.cjs", BARE_RETRY, False),
        (RETRY, "new.js", f"import fs from 'fs';\nconst os = require('os');\n{BARE_RETRY}", True),
        (COMMON_RETRY, "new.cjs", COMMON_RETRY, True),
        (COMMON_RETRY, "new.mjs", RETRY, True),
        (f"{BARE_RETRY}// module.exports = {{ retry }};", "new.js", RETRY, False),
        (f"{BARE_RETRY}module.exports = {{ run: once(retry) }};", "new.js", RETRY, False),
        (RETRY, "new.js", RETRY.replace("  let", "  'use server';\n  let", 1), False),
        (f"{RETRY}retry = once(retry);\n", "new.js", RETRY, False),
    ],
)
def test_a_script_is_told_to_call_only_what_it_can_load(work, original, name, copy, can_call):
    work.write({"net.js": f"// Tries again.\n{original}"}, commit=True)
    (advice,) = work.advice({name: copy.replace("retry", "again")})
    assert advice.endswith("call that") == can_call


@pytest.mark.parametrize(
    ("module", "can_call"), [(".conf", False), ("b.conf", False), ("..a.conf", True), ("a.conf", True)]
)
def test_modules_of_one_name_are_told_apart(work, module, can_call):
    work.write({"util.py": "", "a/util.py": f"from .conf import STOP_WORDS\n{SLUG}"}, commit=True)
    advice = work.advice({"b/new.py": f"from {module} import STOP_WORDS\n{SLUG_COPY}"})
    assert advice == (FOUND if can_call else DIFFERS)


@pytest.mark.parametrize(
    ("above_original", "above_copy", "can_call"),
    [
        ("from english import *", "from french import *", False),
        ("STOP_WORDS = ()", "from french import *", False),
        ("from french import *\nSTOP_WORDS = ()", "from french import *", False),
        ("from french import *", "from french import *", True),
        ("from words import ENGLISH as STOP_WORDS", "from words import FRENCH as STOP_WORDS", False),
        ("from words import STOP_WORDS", "from french.words import STOP_WORDS", False),
        ("from words import STOP_WORDS", "from words import (\n    A,  # a, b\n    STOP_WORDS,\n)", True),
        ("import os, re", "import re", True),
        ("import re", "import re\nre = locked(re)", False),
        ("import re\nre = locked(re)", "import re", False),
        ("", "def slugify():\n    pass", False),
        ("options = parser.parse_args()", "", False),
        ("@click.command()", "@click.command()", False),
        ("@functools.cache", "@functools.cache", True),
        ("STOP_WORDS = ()", "STOP_WORDS, LIMIT = load()", False),
        ("STOP_WORDS = ()", "with load() as STOP_WORDS:\n    pass", False),
        ("from numpy import sorted", "", False),
        ("def sorted(words):\n    return words", "", False),
    ],
)
def test_a_name_must_have_one_origin_in_both_files(work, above_original, above_copy, can_call):
    original, copy = (text.replace("[:80]", "[:80], sorted(re)") for text in (SLUG, SLUG_COPY))
    work.write({"util.py": f"{above_original}\n{original}"}, commit=True)
    assert work.advice({"new.py": f"{above_copy}\n{copy}"}) == (FOUND if can_call else DIFFERS)


@pytest.mark.parametrize(
    ("files", "name", "above_copy", "can_call"),
    [
        ({"net.js": f"import {{ sleep }} from './time';\n{RETRY}"}, "new.js", "", False),
        ({"net.js": RETRY}, "new.js", "const { sleep } = makeClock();", False),
        (
            {"net.js": f"import {{ a as sleep }} from 't';\n{RETRY}"},
            "new.js",
            "import { sleep } from 't'",
            False,
        ),
        (
            {"net.js": f"import {{ sleep }} from './t';\n{RETRY}"},
            "a/new.js",
            "import { sleep } from '../t.js'",
            True,
        ),
        ({"net.js": f"import * as os from 'os';\n{RETRY}"}, "new.js", "", True),
        ({"net.js": f"'use server';\n{RETRY}"}, "new.js", "", False),
        ({"net.js": f"{RETRY}(async () => serve())();"}, "new.js", "", False),
        (
            {"net.js": f"import './all';\n{RETRY}", "all/index.js": "export * from '../new';"},
            "new.js",
            "",
            False,
        ),
        ({"net.mts": RETRY, "package.json": '{"name": "a"}'}, "new.ts", "import 'a';", False),
        ({"net.mts": RETRY, "package.json": '{"type": "module"}'}, "new.ts", "import 'a';", True),
        ({"net.js": RETRY, "package.json": '{"type": "commonjs"}'}, "new.js", "", False),
        ({"net.js": RETRY, "package.json": '{"type": "module"}'}, "new.js", "// It has no exports.", True),
        ({"scripts/net.js": RETRY}, "lib/new.js", "", False),
        ({"scripts/net.js": RETRY}, "scripts/new.js", "", True),
        ({"net.js": RETRY}, "src/new.js", "", False),
    ],
)
def test_a_scripts_surroundings_decide_whether_it_can_call(work, files, name, above_copy, can_call):
    work.write({"net.js": "", "notes.md": ""} | files, commit=True)
    (advice,) = work.advice({name: f"{above_copy}\n{BARE_RETRY.replace('retry', 'again')}"})
    assert advice.endswith("call that") == can_call


@pytest.mark.parametrize(("last", "advice"), [("from app.new import x", DIFFERS), ("import new", FOUND)])
def test_an_import_that_would_close_a_long_circle_is_not_advised(work, last, advice):
    files = {
        "util": f"from .models import Page\n{SLUG}",
        "models": "from . import db",
        "db": last,
        "__init__": "",
    }
    work.write({"util.py": ""} | {f"src/app/{name}.py": text for name, text in files.items()}, commit=True)
    assert work.advice({"src/app/new.py": SLUG_COPY}) == advice


@pytest.mark.parametrize(
    ("kind", "above", "can_call"), [("Job", "", True), ("Query", "", False), ("Job", "type Job = 1;", False)]
)
def test_a_function_for_other_types_is_not_to_be_called(work, kind, above, can_call):
    work.write({"net.js": "", "net.ts": RETRY.replace("(task,", "(task: Job,")}, commit=True)
    (advice,) = work.advice({"new.ts": above + RETRY.replace("retry(task,", f"again(task: {kind},")})
    assert advice.endswith("call that") == can_call


def test_code_that_reads_its_own_files_name_is_not_to_be_replaced(work):
    work.write({"util.py": SLUG.replace("STOP_WORDS", "read(__file__)")}, commit=True)
    assert work.advice({"new.py": SLUG_COPY.replace("STOP_WORDS", "read(__file__)")}) == DIFFERS


def test_a_match_that_rounds_to_all_is_not_to_be_replaced(work):
    steps = "".join(f"    text = step{n}(text).part{n}(text)\n" for n in range(200))
    long = SLUG.replace("    return", f"{steps}    return")
    work.write({"util.py": long}, commit=True)
    work.write({"new.py": long.replace("slugify", "make_slug").replace("80", "64")})
    (repeat,) = check_changes(work.folders, work.path).repeats
    assert (repeat.similarity, [repeat.advice]) == (1, DIFFERS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", f"x = '''\n{SLUG_COPY}"),
        ("a.js", "f({ a: ;\n"),
        ("a.py", "def f():\nreturn 1\n"),
        ("a.js", "function f() {\n  if (a) {\n    b();\n}\n"),
    ],
)
def test_a_file_with_a_syntax_error_is_named_on_every_check(work, name, text):
    work.write({name: text, "valid.ts": "export type * from './a';\n"})
    for _ in range(2):
        assert list(check_changes(work.folders, work.path).skipped) == [name]


def test_typescript_repeats_javascript(work):
    assert work.advice({"again.ts": RETRY_COPY}) == ["`again` repeats `net.retry`; share one helper"]
    typed = RETRY_COPY.replace("      console.warn('retrying', i)\n", "").replace(" as Error", "")
    typed = typed.replace("<T>(", "(").replace("!.", ".")
    assert work.advice({"again.ts": typed}) == ["`again` repeats `net.retry`; call that"]


def test_changed_files_in_other_languages_are_named(work):
    work.write({"old.go": "package old\n", "same.rs": "", "notes.md": ""}, commit=True)
    work.write({"old.go": "package older\n", "new.GO": "", "notes.md": "more", "vendor/lib.go": ""})
    check = check_changes(work.folders, work.path)
    assert (check.unread, check.as_json()["unread"]) == (["new.GO", "old.go"], {".go": 2})


def test_pages_bare_scripts_and_files_with_huge_lines_are_named(work):
    work.write({"index.html": "", "bin/deploy": SLUG_COPY, "logo.py": f"LOGO = '{'A' * 9000}'\n{SLUG_COPY}"})
    check = check_changes(work.folders, work.path)
    assert (check.as_json()["unread"], list(check.skipped)) == ({".html": 1, "bin/deploy": 1}, ["logo.py"])


def test_nobody_is_told_to_call_another_classs_method(work):
    work.write({"util.py": "class Page:\n" + textwrap.indent(SLUG, "    ")}, commit=True)
    assert work.advice({"new.py": SLUG_COPY}) == ["`make_slug` repeats `util.Page.slugify`; share one helper"]


@pytest.mark.parametrize("swap", [("casefold", "upper"), ("80", "64"), ("STOP_WORDS", "banned")])
def test_nobody_is_told_to_call_what_does_something_else(work, swap):
    advice = work.advice({"new.py": SLUG_COPY.replace(*swap)})
    assert advice == ["`make_slug` repeats `util.slugify`; share one helper"]


@pytest.mark.parametrize(
    "text",
    [
        "export const NAME = (X) => X.toLowerCase().normalize('NFKD').replace(/\\W+/g, '-').trim();",
        "export function NAME(X, ms) { let t; return () => { clearTimeout(t); t = setTimeout(X, ms); }; }",
    ],
)
def test_a_small_function_is_found_when_only_its_variables_differ(work, text):
    work.write({"a.js": text.replace("NAME", "first").replace("X", "one")}, commit=True)
    copy = text.replace("NAME", "second").replace("X", "other")
    assert work.advice({"b.js": copy}) == ["`second` repeats `a.first`; call that"]


@pytest.mark.parametrize("edit", ["{0}\n    audit.record(title, when=clock.now())", "", "    notify(title)"])
def test_a_run_is_found_with_a_line_added_dropped_or_changed(work, edit):
    run = [
        "    rows = cursor.fetchall()",
        "    if not rows:",
        "        raise LookupError('no rows')",
        "    cache.update({row.key: row.parse(strict=True) for row in rows if row.is_ready()})",
        "    for row in sorted(rows):",
        "        total += row.size",
        "    cursor.close()",
    ]
    work.write({"a.py": "def load(cursor):\n" + "\n".join(run) + f"\n{OTHER_WORK}"}, commit=True)
    run[3] = edit.format(run[3])
    around = "    mail.send(draft.render(), urgent=True)\n"
    advice = work.advice({"b.py": f"def report(cursor):\n{around * 2}" + "\n".join(run) + f"\n{around}"})
    assert advice == ["part of `report` repeats part of `a.load`; share one helper"]


def test_two_functions_that_fill_their_own_caches_are_silent(work):
    text = (
        "function find(key) {{\n  const hit = {0}.get(key);\n  if (hit) return hit;\n"
        "  const made = {1};\n  {0}.set(key, made);\n  return made;\n}}\n"
    )
    work.write({"a.js": text.format("pages", "render(key)")}, commit=True)
    assert work.advice({"b.js": text.format("rules", "new RegExp(`^${key}`)")}) == []


@pytest.mark.parametrize(("length", "advice"), [("80", "call that"), ("40", "share one helper")])
def test_a_method_is_told_to_call_its_sibling_only_if_nothing_differs(work, length, advice):
    text = "class Page:\n" + textwrap.indent(SLUG, "    ")
    work.write({"util.py": text}, commit=True)
    (found,) = work.advice({"util.py": text + textwrap.indent(SLUG_COPY.replace("80", length), "    ")})
    assert found.endswith(advice)


def test_the_code_inside_a_string_counts(work):
    text = SLUG.replace("    return", "    log.debug(f'{describe(text, LEVEL)}')\n    return")
    work.write({"util.py": text.replace("LEVEL", "1")}, commit=True)
    copy = text.replace("slugify", "make_slug")
    assert work.advice({"new.py": copy.replace("LEVEL", "1")}) == FOUND
    assert work.advice({"new.py": copy.replace("LEVEL", "2")})[0].endswith("share one helper")


def test_a_function_that_returns_a_table_is_silent(work):
    rows = ", ".join(f"Unit('name{n}', {n * 10})" for n in range(8))
    work.write({"a.py": f"def first():\n    return [{rows}]\n"}, commit=True)
    assert work.advice({"b.py": f"def second():\n    return [{rows}]\n"}) == []


def test_a_copy_above_its_original_is_the_one_named(work):
    assert work.advice({"util.py": f"{SLUG_COPY}\n{SLUG}"}) == FOUND


def test_statements_pasted_into_an_old_function_are_found(work):
    work.write({"pages.py": f"def publish(store, title):\n{OTHER_WORK * 3}"}, commit=True)
    work.write({"pages.py": f"def publish(store, title):\n{OTHER_WORK * 3}" + "\n".join(SLUG_LINES) + "\n"})
    (repeat,) = check_changes(work.folders, work.path).repeats
    assert repeat.copy == ("pages.py", 11, 14, "publish", False)
    assert repeat.advice == "part of `publish` repeats `util.slugify`; share one helper"


def test_statements_repeated_within_one_function_are_found(work):
    body = "\n".join(SLUG_LINES) + "\n"
    work.write({"util.py": f"def publish(store, title):\n{body}{OTHER_WORK}"}, commit=True)
    advice = work.advice({"util.py": f"def publish(store, title):\n{body}{OTHER_WORK}{body}"})
    assert advice == ["part of `publish` repeats part of `util.publish`; share one helper"]


def test_an_inner_function_is_named_once_and_never_repeats_its_outer_one(work):
    outer = "def outer():\n" + textwrap.indent(SLUG_COPY, "    ") + "    return make_slug\n"
    assert len(work.advice({"new.py": outer})) == 1
    assert work.advice({"util.py": ""}) == []


def test_two_new_copies_are_one_complaint_even_before_the_first_commit(user, tmp_path):
    folder = Repository(tmp_path.resolve() / "fresh").path
    for name in ("a.py", "b.py"):
        (folder / name).write_text(SLUG)
    (repeat,) = check_changes(user.folders, folder).repeats
    assert (repeat.copy.path, repeat.of.path) == ("b.py", "a.py")


EDITED = SLUG_COPY.replace("80", "64").replace("    return", "    title = title.lstrip('-')\n    return")


@pytest.mark.parametrize(
    "change",
    [
        {"old.py": f"import os\n\n{SLUG_COPY}"},
        {"old.py": EDITED},
        {"old.py": SLUG_COPY.replace("make_slug", "renamed")},
        {"old.py": "", "moved.py": SLUG_COPY},
        {"old.py": "", "moved.py": EDITED.replace("make_slug", "renamed")},
        {"old.py": "class Page:\n" + textwrap.indent(SLUG_COPY, "    ")},
        {"old.py": "def make_slug(title):\n    return _slug(title)\n" + SLUG_COPY.replace("make", "")},
    ],
    ids=["shifted", "edited", "renamed", "moved", "moved and edited", "made a method", "extracted"],
)
def test_an_old_repeat_stays_silent(work, change):
    work.write({"old.py": SLUG_COPY}, commit=True)
    assert work.advice(change) == []


def test_of_code_that_is_moved_and_copied_one_is_new(work):
    (work.path / "util.py").rename(work.path / "text.py")
    assert work.advice() == []
    assert work.advice({"a.py": SLUG_COPY}) == ["`make_slug` repeats `text.slugify`; call that"]


@pytest.mark.parametrize(
    "rows",
    [
        "    self.field{0} = value{0}\n",
        "    parser.add_argument('--flag{0}', action='store_true', help='text {0}')\n",
        "    if kind == {0}:\n        return 'name{0}'\n",
        "    table['key{0}'] = ({0}, 'text', None)\n",
    ],
)
def test_tables_are_silent(work, rows):
    table = "".join(map(rows.format, range(20)))
    work.write({"a.py": f"def first(self):\n{table}"}, commit=True)
    assert work.advice({"b.py": f"def second(self):\n{table}"}) == []


def test_siblings_that_call_different_things_and_async_twins_are_silent(work):
    sibling = (
        "def {0}(self, key):\n    try:\n        self.store.{0}(key)\n    except OSError:\n"
        "        self.warn('{0}')\n        return False\n    return True\n"
    )
    work.write({"a.py": sibling.format("add")}, commit=True)
    blocking = RETRY.replace("await ", "").replace("async ", "")
    assert work.advice({"b.py": sibling.format("remove"), "blocking.js": blocking}) == []


def test_small_constructors_and_idioms_are_silent(work):
    text = (
        "class {0}:\n    def __init__(self, name, source):\n        self.name = name\n"
        "        if isinstance(source, str):\n            source = open_source(source)\n"
        "        self.client = source.client\n        super().__init__(name)\n"
        "def {1}_on():\n    token = {1}.set(True)\n    try:\n        yield\n"
        "    finally:\n        {1}.reset(token)\n"
    )
    work.write({"a.py": text.format("Reader", "reading")}, commit=True)
    assert work.advice({"b.py": text.format("Writer", "writing")}) == []


def test_tests_and_what_is_ignored_or_generated_are_silent(work):
    names = ["tests/helpers.py", "test_a.py", "out/a.py", "node_modules/a/a.py", ".venv/a.py"]
    files = dict.fromkeys(names, SLUG_COPY) | {".gitignore": "out/\n", "net.test.ts": RETRY_COPY}
    assert work.advice(files | {"made.py": f"# @generated\n{SLUG_COPY}"}) == []


@pytest.mark.parametrize(
    "accepted",
    [
        f"# tidelamp: accept-repeat (it must run alone)\n@cache\n{SLUG_COPY}",
        SLUG_COPY.replace("(title):", "(title):  # tidelamp: accept-repeat"),
    ],
)
def test_a_comment_accepts_one_repeat_and_no_other(work, accepted):
    assert work.advice({"new.py": accepted}) == []
    assert len(work.advice({"new.py": f"{accepted}\n\n{SLUG_COPY.replace('make_slug', 'third')}"})) == 1


def test_since_starts_where_the_branch_left(work):
    work.write({"old.py": SLUG_COPY}, commit=True)
    work.git("branch", "side")
    work.write({"old.py": ""}, commit=True)
    work.git("checkout", "side")
    work.write({"again.ts": RETRY_COPY}, commit=True)
    assert work.advice() == []
    assert work.advice(since="main") == ["`again` repeats `net.retry`; share one helper"]


def test_what_an_unfinished_merge_brings_is_not_new(work):
    work.git("checkout", "-b", "theirs")
    work.write({"theirs.py": SLUG_COPY}, commit=True)
    work.git("checkout", "-")
    work.git("merge", "--no-ff", "--no-commit", "theirs")
    assert work.advice({"again.ts": RETRY_COPY}) == ["`again` repeats `net.retry`; share one helper"]


def test_a_checkout_with_other_line_ends_or_longer_ids_has_no_changes(user, tmp_path):
    work = Work(user, tmp_path.resolve() / "long", "--object-format=sha256")
    work.write({"util.py": SLUG.replace("\n", "\r\n")})
    assert check_changes(user.folders, work.path).changed_files == 0


def test_a_warm_index_reads_only_what_changed_and_forgets_what_went(work, monkeypatch):
    work.advice()
    read, original = [], index.read_units
    monkeypatch.setattr(index, "read_units", lambda path, *rest: read.append(path) or original(path, *rest))
    assert work.advice({"new.py": SLUG_COPY}) == FOUND
    assert read == ["new.py"]
    (work.path / "util.py").unlink()
    assert work.advice() == []


def test_a_line_added_to_a_very_long_function_leaves_little_to_align(work, monkeypatch):
    body = "".join(f"    step{n}(rows)\n" for n in range(900))
    work.write({"long.py": f"def run(rows):\n{body}"}, commit=True)
    sizes, align = [], changes.Alignment
    monkeypatch.setattr(changes, "Alignment", lambda *sides: sizes.extend(map(len, sides)) or align(*sides))
    assert work.advice({"long.py": f"def run(rows):\n    audit(rows)\n{body}"}) == []
    assert max(sizes) < 5


def test_a_damaged_index_is_built_again(work):
    work.advice()
    (memory_folder(work.folders, work.path) / "repeats.db").write_bytes(b"not a database" * 100)
    assert work.advice({"new.py": SLUG_COPY}) == FOUND


@posix_only
def test_links_and_pipes_are_not_read_and_odd_names_are(work):
    (work.path / "link.py").symlink_to("util.py")
    os.mkfifo(work.path / "pipe.py")
    assert work.advice({"two\nlines.py": SLUG_COPY}) == FOUND


@posix_only
def test_no_program_that_the_configuration_names_is_run(work, tmp_path):
    program, trace = tmp_path / "program", tmp_path / "trace"
    program.write_text(f"#!/bin/sh\necho ran >> '{trace}'\nexit 1\n")
    program.chmod(0o755)
    work.write({".gitattributes": "* filter=x diff=x\n"}, commit=True)
    work.git("config", "uploadpack.allowFilter", "true")
    partial = tmp_path.resolve() / "partial"
    work.write({"util.py": f"{SLUG}# more\n"}, commit=True)
    work.git("clone", "--filter=blob:none", work.path.as_uri(), partial)
    Repository(partial).git("config", "remote.origin.uploadpack", program)
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"):
        work.git("config", key, program)
    (work.path / ".git/hooks").mkdir(exist_ok=True)
    (work.path / ".git/hooks/post-index-change").symlink_to(program)

    assert work.advice({"util.py": SLUG + SLUG_COPY}, since="HEAD~") == FOUND
    with pytest.raises(TidelampError, match="--filter"):
        check_changes(work.folders, partial, "HEAD~")
    assert not trace.exists()
    work.git("status", check=False)
    assert trace.exists()
