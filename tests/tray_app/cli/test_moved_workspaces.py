"""A workspace under a new name, or seen from another locale."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.agents import payload
from support.git import Repository
from support.journals import touch
from support.needs import linux_only, missing, need_programs


def notes(user, *arguments, **options):
    return [pulse["note"] for pulse in user.json("log", *arguments, **options)]


def as_version_1_wrote_it(user, encoding="utf-8"):
    """Rewrite the list, which holds one project, as release 0.1.0 did in a locale with this encoding."""
    file = user.folders.data / "workspaces.json"
    [(path, project)] = json.loads(file.read_bytes())["projects"].items()
    text = path.encode(errors="surrogateescape").decode(encoding)
    rows = [{"path": text, "private": project["keeping"] == "private", "is_mount": False}]
    file.write_text(json.dumps({"version": 1, "active": text, "workspaces": rows}))


@pytest.fixture
def orbit(user):
    touch(user.home, "orbit/x", "elsewhere/x")
    user.run("workspace", "add", "--private", "orbit")
    user.run("pulse", "secret")
    return user.home / "orbit"


@pytest.mark.parametrize(("new", "flags"), [("elsewhere/comet", []), ("comet", ["--private"])])
@pytest.mark.parametrize("is_old_list", [False, True])
def test_a_renamed_private_workspace_finds_its_journal(user, orbit, new, flags, is_old_list):
    if is_old_list:
        as_version_1_wrote_it(user)
        user.run("pulse", "--workspace", "elsewhere")  # any change to the list records what its folders are
    moved = orbit.rename(user.home / new)
    user.run("workspace", "add", *flags, new)
    user.run("pulse", "later")
    assert notes(user) == ["secret", "later"]
    assert [each["path"] for each in user.json("workspace", "list")] == [str(moved)]
    assert os.listdir(moved) == ["x"]


def test_it_is_found_after_the_old_name_was_removed(user, orbit):
    orbit.rename(user.home / "comet")
    user.run("workspace", "remove", "orbit")
    user.run("workspace", "add", "comet")
    assert notes(user) == ["secret"]


def test_a_note_in_the_renamed_folder_stays_private_before_it_is_added(user, orbit):
    comet = orbit.rename(user.home / "comet")
    user.run("--fossil", "--note", "later", program="field-strength", cwd=comet)
    assert (notes(user), os.listdir(comet)) == (["secret", "later"], ["x"])


def test_the_copies_of_its_pulses_follow(user, orbit):
    user.run("pulse", "regretted")
    user.run("pulse", "--undo")
    orbit.rename(user.home / "comet")
    user.run("workspace", "add", "comet")
    assert user.run("log").stderr == ""
    Path(user.json("workspace", "list")[0]["journal"]).write_bytes(b"")
    user.run("pulse", "--restore")
    assert "secret" in notes(user)


def test_a_kept_pulse_follows(user, orbit):
    journal = Path(user.json("workspace", "list")[0]["journal"])
    aside = journal.rename(journal.with_name("aside"))
    journal.mkdir()
    assert "kept" in user.run("pulse", "kept").stderr
    journal.rmdir()
    aside.rename(journal)
    orbit.rename(user.home / "comet")
    user.run("workspace", "add", "comet")
    assert notes(user) == ["secret", "kept"]
    assert not journal.exists()


@pytest.mark.parametrize("is_old_list", [False, True])
def test_another_folder_is_only_pointed_to_the_journal(user, orbit, is_old_list):
    if is_old_list:
        as_version_1_wrote_it(user)
    journal = user.json("workspace", "list")[0]["journal"]
    shutil.rmtree(orbit)
    touch(user.home, "comet/x")  # it may well get the same inode
    assert journal in user.run("workspace", "add", "--private", "comet").stderr
    assert (notes(user), notes(user, "--workspace", "orbit")) == ([], ["secret"])


def test_the_journal_stays_with_a_folder_that_takes_the_old_name(user, orbit):
    orbit.rename(user.home / "backup")
    orbit.mkdir()
    user.run("workspace", "add", "backup")
    assert [each["private"] for each in user.json("workspace", "list")] == [True, True]
    assert notes(user, "--workspace", "orbit") == ["secret"]


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    need_programs("localedef")
    folder = tmp_path_factory.mktemp("locales")
    if subprocess.run(["localedef", "-f", "ISO-8859-1", "-i", "en_US", folder / "latin1"]).returncode:
        missing("no sources for locales")
    return {
        "utf-8": {"LC_ALL": "C.UTF-8"},
        "latin-1": {"LC_ALL": "latin1", "LOCPATH": str(folder), "PYTHONUTF8": "0"},
        "ascii": {"LC_ALL": "C", "PYTHONUTF8": "0"},
    }


@linux_only
@pytest.mark.parametrize(
    ("first", "encoding", "flags", "is_old_list"),
    [
        ("utf-8", "utf-8", [], False),
        ("latin-1", "latin-1", ["--private"], False),
        ("utf-8", "utf-8", ["--private"], True),
        ("latin-1", "utf-8", ["--private"], True),
        ("latin-1", "latin-1", [], True),
    ],
)
def test_a_change_of_locale_loses_no_workspace(user, locales, first, encoding, flags, is_old_list):
    name = os.fsdecode("café".encode(encoding))
    touch(user.home, f"{name}/x")
    user.run("workspace", "add", *flags, name, env=os.environ | locales[first])
    user.run("pulse", "here", env=os.environ | locales[first])
    if is_old_list:
        as_version_1_wrote_it(user, first)
    for locale in locales.keys() - {first}:
        [listed] = user.json("workspace", "list", env=os.environ | locales[locale])
        assert (listed["name"], listed["active"], listed["available"]) == ("café", True, True)
        assert listed["last_pulse_at"]


@linux_only
@pytest.mark.parametrize("is_added", [False, True])
def test_agents_work_counts_for_a_project_whose_name_is_not_utf_8(user, is_added):
    cafe = Repository(user.home / os.fsdecode(b"caf\xe9"))
    cafe.commit("first")
    if is_added:
        user.run("workspace", "add", cafe.path)
    for event in ("PreToolUse", "PostToolUse"):
        user.run("hook", input=payload(event, cwd=str(cafe.path)))
    assert [run["project"] for run in user.json("status")["agents"]] == ["café"]
    assert user.json("workspace", "list")[0]["name"] == "café"
    recap = user.json("recap", "--since", "2d")["projects"]
    assert [(each["name"], each["path"], len(each["commits"])) for each in recap] == [
        ("café", str(cafe.path), 1)
    ]
