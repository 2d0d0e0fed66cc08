"""A source that holds something is let go as soon as before when the loop fails."""

import pytest

from support.rewriting import findings_in, safely_rewritten

PRELUDE = """
held = []
def rows():
    held.append(1)
    try:
        yield "x"
    finally:
        held.pop()
def relayed():
    yield from rows()
def handed_on():
    found = rows()
    return found
class Table:
    def __NAME__(self):
        return rows()
    def items(self):
        return rows()
    @property
    def all(self):
        return rows()
table = Table()
"""
MAIN = """
def main():
    try:
        work()
    except ValueError:
        return list(held)
"""
SEARCH = "def work():\n    for r in {}:\n        if int(r):\n            return True\n    return False\n"
FILL = "def work():\n    out = []\n    for r in {}:\n        out.append(int(r))\n    print(out)\n"


def still_held(code):
    exec(code, names := {})
    return names["main"]()


@pytest.mark.parametrize(
    "source",
    [
        "rows()",
        "relayed()",
        "handed_on()",
        "map(str, rows())",
        "(r for r in rows())",
        "() or rows()",
        "table",
        "table.items()",
        "table.all",
    ],
)
def test_a_holding_source_is_only_a_suggestion(source):
    prelude = PRELUDE.replace("NAME", "iter" if source == "table" else "other")
    search, fill = (prelude + loop.format(source) + MAIN for loop in (SEARCH, FILL))
    assert (still_held(search), still_held(safely_rewritten(search, guarded=False))) == ([], [1])
    for code in (search, fill):
        assert [finding.doubt[:26] for finding in findings_in(code)] == ["the source may hold a lock"]


@pytest.mark.parametrize(
    ("source", "safe"),
    [
        ("db.execute('select 1')", False),
        ("open('a')", False),
        ("imported()", False),
        ("Imported()", False),
        ("sorted(imported())", True),
        ("enumerate(text.split())", True),
        ("settings.items()", True),
        ("plain()", True),
        ("listed()", True),
    ],
)
def test_a_call_is_trusted_only_if_its_result_is_known(source, safe):
    known = "def plain():\n    yield 1\ndef listed():\n    with lock:\n        return [1]\n"
    assert [finding.safe for finding in findings_in(known + SEARCH.format(source))] == [safe]


def test_an_object_of_another_files_class_may_hold_something():
    for head in ("def work(table: db.Table):", "def work():\n    table = Table()"):
        (finding,) = findings_in(SEARCH.format("table").replace("def work():", head))
        assert not finding.safe
