"""`tidelamp patterns check` as a user, a git hook, an agent and the menu meet it."""

import asyncio
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from support.git import Repository
from support.needs import posix_only
from support.repeats import SLUG, SLUG_COPY
from support.user import SCRIPTS
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.system.own_files import entries, own_names

ADVICE = "`make_slug` repeats `util.slugify`; call that"


@pytest.fixture
def repository(user, tmp_path):
    made = Repository(tmp_path.resolve() / "project")
    made.commit(SLUG, "util.py")
    (made.path / "app").mkdir()
    (made.path / "app/new.py").write_text(f"import re\n{SLUG_COPY}")
    return made


def test_it_names_the_copy_and_the_original(user, repository):
    assert (
        f"new.py:2  {ADVICE}" in user.run("patterns", "check", cwd=repository.path / "app", expect=1).stdout
    )
    (repeat,) = user.json("patterns", "check", repository.path, expect=1)["repeats"]
    assert [repeat[key] for key in ("path", "line", "function", "similarity")] == [
        "app/new.py",
        2,
        "make_slug",
        1,
    ]
    assert [repeat["of"][key] for key in ("path", "line", "function")] == ["util.py", 1, "slugify"]
    assert user.json("patterns", "check", repository.path / "util.py")["repeats"] == []
    data = user.folders.data
    assert [each for each in entries(data, own_names(user.folders)[data]) if each.kind == "other"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["."], "not in a git repository"),
        (["nowhere"], "no file or folder"),
        (["project", "--since", "nonesuch"], "no commit 'nonesuch'"),
        (["project", "--since=--all"], "no commit '--all'"),
        (["project", "--since", "HEAD:util.py"], "no commit"),
        (["project", "--since", ""], "no commit"),
    ],
)
def test_a_mistake_gets_one_line(user, repository, arguments, cause):
    done = user.run("patterns", "check", *arguments, "--json", cwd=repository.path.parent, expect=2)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert done.stdout == ""


def test_a_change_that_cannot_be_read_is_not_called_clean(user, repository):
    (repository.path / "app/new.py").rename(repository.path / "app/new.go")
    printed = user.run("patterns", "check", cwd=repository.path / "app").stdout
    assert printed == "Not checked: new.go. Only Python, JavaScript and TypeScript are read.\n"


def test_the_page_shows_both_sides_as_text(user, repository):
    (repository.path / "app/new.py").write_text(SLUG_COPY.replace(":\n", ":  # <b>\n", 1))
    assert "not been checked" in user.run("patterns", "check", repository.path, "--page", expect=2).stderr
    user.run("patterns", "check", repository.path, expect=1)
    page = Path(user.run("patterns", "check", repository.path, "--page").stdout.strip()).read_text("utf-8")
    assert "def make_slug(title):  # &lt;b&gt;" in page
    assert "def slugify(text):" in page


def test_scanning_one_file_compares_it_with_the_rest(user, repository, tmp_path):
    repository.git("add", "--all")
    repository.git("commit", "-m", "An old repeat")
    assert ADVICE in user.run("patterns", "scan", repository.path / "app/new.py").stdout
    loose = tmp_path.resolve() / "no git/loose"
    loose.mkdir(parents=True)
    Workspaces(user.folders).add(loose.parent)
    (loose / "util.py").write_text(SLUG)
    (loose / "new.py").write_text(SLUG_COPY)
    scanned = user.json("patterns", "scan", loose / "new.py")
    assert ([each["message"] for each in scanned["repeats"]], scanned["files"]) == ([ADVICE], 1)
    assert (scanned["root"], scanned["repeats"][0]["of"]["path"]) == (str(loose.parent), "loose/util.py")


@posix_only
def test_as_a_hook_it_stops_only_a_commit_that_holds_the_copy(repository):
    hook = repository.path / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec '{SCRIPTS / 'tidelamp'}' patterns check --tracked\n")
    hook.chmod(0o755)
    repository.commit("unrelated")
    repository.git("add", "app")
    refused = repository.git("commit", "-am", "Copy", check=False)
    assert refused.returncode == 1
    assert ADVICE in refused.stderr.decode()


def test_an_agent_gets_the_same_findings(user, repository, tmp_path):
    async def ask(*calls):
        server = StdioServerParameters(
            command=str(SCRIPTS / "tidelamp"), args=["mcp"], env=dict(os.environ), cwd=repository.path / "app"
        )
        async with Client(server) as client:
            return [await client.call_tool("check_repeats", arguments) for arguments in calls]

    found, unknown, elsewhere = asyncio.run(ask({}, {"since": "nonesuch"}, {"workspace": str(tmp_path)}))
    assert found.structured_content == user.json("patterns", "check", repository.path, expect=1)
    assert "no commit 'nonesuch'" in unknown.content[0].text
    assert "only for project" in elsewhere.content[0].text


def test_the_menu_shows_a_workspaces_new_repeats_until_they_are_mended(user, sim, repository):
    def patterns_menu():
        sim.tick(files_changed=True)
        rows = list(sim.view().menu)
        while (row := rows.pop()).key != "patterns":
            rows += row.children
        return [row.label, *(child.label for child in row.children)]

    Workspaces(user.folders).add(repository.path / "app")
    user.run("patterns", "check", repository.path / "app", "--background")
    user.run("patterns", "check", repository.path / "util.py")
    row = "new.py:2 · make_slug repeats util.slugify; call that"
    assert patterns_menu()[:2] == ["Repeated code · 1 new", row]
    sim.set_clock(2 * 86400)
    assert patterns_menu()[:2] == ["Repeated code", row]
    (repository.path / "app/new.py").write_text("from util import slugify\n")
    user.run("patterns", "check", repository.path)
    label, first, *_ = patterns_menu()
    assert (label, first.partition(" · ")[0]) == ("Repeated code", "No new repeats")


def test_a_scan_that_finds_no_file_names_the_languages(user, tmp_path):
    (tmp_path / "go").mkdir()
    (tmp_path / "go/main.go").write_text("package main\n")
    assert "Only Python, JavaScript" in user.run("patterns", "scan", cwd=tmp_path / "go").stderr
