"""Repositories that keep their refs in tables. `make test-reftable` brings a git that can make them."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.agents import payload
from support.git import Repository
from support.needs import posix_only
from tidelamp.core.git.files import find_git_folder
from tidelamp.core.git.refs import head_path, read_branch, read_root_refs
from tidelamp.core.git.watch import GitWatch
from tidelamp.core.system.files import change_stamp

pytestmark = posix_only  # the Windows rig has no git

# By git 2.56, on main, in a cherry-pick that conflicts.
RECORDED = bytes.fromhex(
    "524546540100100000000000000000010000000000000009720000cb00514155544f5f4d4552474507d38755c031f727"
    "7c778ce2ba8220041eb310ae420080014348455252595f5049434b5f4845414408088d82e75a62cf21e95a03ac4bb971"
    "1027a0750a002348454144050f726566732f68656164732f6d61696e0079726566732f68656164732f6d61696e067d0b"
    "3996d3d08b31fc49c77348dd844d365fe5c70b217369646504088d82e75a62cf21e95a03ac4bb9711027a0750a00001c"
    "00003d00006500007c000452454654010010000000000000000001000000000000000900000000000000000000000000"
    "0000000000000000000000000000000000000000000000000000009bc76b86"
)


def keep_refs_in(git_folder, table):
    (git_folder / "reftable").mkdir(exist_ok=True)
    (git_folder / "reftable/one.ref").write_bytes(table)
    (git_folder / "reftable/tables.list").write_text("one.ref\n")
    (git_folder / "HEAD").write_text("ref: refs/heads/.invalid\n")


def conflicts(watch, path):
    return [each.session for each in watch.poll(path, "orbit", time.time()) if each.kind == "conflict"]


def branch(path):
    return read_branch(find_git_folder(str(path)))


@pytest.fixture(params=["sha1", "sha256", "small blocks"])
def repository(request, tmp_path):
    object_format = "sha256" if request.param == "sha256" else "sha1"
    made = Repository(tmp_path / "orbit", "--ref-format=reftable", f"--object-format={object_format}")
    if request.param == "small blocks":  # the refs that are read then lie in several
        made.git("config", "core.logAllRefUpdates", "false")
        made.git("config", "reftable.blockSize", "100")
    made.diverge()
    return made


def test_a_recorded_table_shows_the_branch_and_the_conflict(tmp_path):
    repository = Repository(tmp_path)
    repository.diverge()
    repository.git("cherry-pick", "side", check=False)
    for marker in (tmp_path / ".git").glob("*_*"):
        marker.unlink()
    watch = GitWatch()
    assert conflicts(watch, tmp_path) == []
    keep_refs_in(tmp_path / ".git", RECORDED)
    assert (branch(tmp_path), len(conflicts(watch, tmp_path))) == ("main", 1)


@given(st.integers(0, len(RECORDED)), st.binary(max_size=8), st.booleans())
def test_a_damaged_table_raises_nothing(tmp_path, place, junk, is_cut):
    keep_refs_in(tmp_path, RECORDED[:place] + junk + (b"" if is_cut else RECORDED[place + len(junk) :]))
    assert all(name < b"refs/" for name in read_root_refs(str(tmp_path)))


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["merge side", "rebase side", "cherry-pick side", "revert HEAD~1"])
def test_each_conflict_is_seen_once(repository, operation):
    watch, words, seen = GitWatch(), operation.split(), []
    for _ in range(2):
        assert conflicts(watch, repository.path) == []
        assert repository.git(*words, check=False).returncode == 1
        [conflict] = conflicts(watch, repository.path)
        repository.git("tag", "--force", "meanwhile")
        repository.git("pack-refs")
        assert conflicts(watch, repository.path) == []
        assert conflicts(GitWatch(), repository.path) == [conflict]  # a restart doubles nothing
        repository.git(words[0], "--abort")
        seen.append(conflict)
    assert seen[0] != seen[1]


@pytest.mark.slow
def test_the_branch_is_followed(repository):
    head = head_path(find_git_folder(str(repository.path)))
    for options, name in (("side", "side"), ("-c fix/café", "fix/café"), ("--detach", ""), ("main", "main")):
        before = change_stamp(head)
        repository.git("switch", *options.split())
        assert branch(repository.path) == name and change_stamp(head) != before
        repository.git("pack-refs")
        assert branch(repository.path) == name


@pytest.mark.slow
def test_a_linked_work_tree_has_its_own_branch_and_conflict(repository, tmp_path, user):
    repository.git("worktree", "add", tmp_path / "linked", "side")
    linked = Repository(tmp_path / "linked")
    user.run("hook", input=payload(cwd=str(linked.path)))
    assert [run["branch"] for run in user.json("status")["agents"]] == ["side"]
    linked.git("rebase", "main", check=False)
    assert [len(conflicts(GitWatch(), each.path)) for each in (repository, linked)] == [0, 1]
