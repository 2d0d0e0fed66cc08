"""The manual must describe today's product."""

import doctest
import re
import shlex

import pytest

from support.needs import ROOT
from tidelamp.tray_app.cli.main import COMMANDS, build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_library_examples_run():
    failed, tried = doctest.testfile(str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8")
    assert (failed, tried > 15) == (0, True)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), anchor


@each_page
def test_make_targets_exist(page):
    files = [ROOT / "Makefile", *ROOT.glob("tests/*/*.mk"), *ROOT.glob("packaging/*.mk")]
    rules = re.findall(r"(?m)^([\w -]+):", "\n".join(file.read_text("utf-8") for file in files))
    assert set(re.findall(r"(?m)(?:^|`)make ([\w-]+)", page.read_text("utf-8"))) <= set(
        " ".join(rules).split()
    )


EXAMPLES = sorted(
    {
        line
        for page in PAGES
        for line in re.findall(r"(?m)^(?:\$ )?tidelamp ([a-z][^|>#\n]*)", page.read_text("utf-8"))
    }
)


def test_example_commands_parse():
    parser = build_parser(COMMANDS)
    assert len({parser.parse_args(shlex.split(line)).command for line in EXAMPLES}) > 15


def test_every_command_is_in_the_index():
    assert set(COMMANDS) <= set(re.findall(r"`([\w-]+)", (ROOT / "docs/commands.md").read_text("utf-8")))
