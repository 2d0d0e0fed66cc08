import pytest

from support.git import Repository


def untracked(repository):
    return repository.git("status", "--short", "--untracked-files").stdout.decode()


def test_the_command_names_both_files_and_the_flags_and_changes_nothing(user, tmp_path):
    repository = Repository(tmp_path / "orbit")
    said = user.run("workspace", "add", repository.path).stderr
    for word in ("memory/pulse_log.md", "data/last_coherence.json", "--keep-out-of-git", "--private"):
        assert word in said
    user.run("pulse")
    assert "memory/pulse_log.md" in untracked(repository)


@pytest.mark.parametrize("inside", ["", "apps/[web] 2", "tree"])
def test_keeping_out_of_git_hides_those_two_files_and_no_other(user, tmp_path, inside):
    repository = Repository(tmp_path / "orbit")
    repository.commit("first")
    exclude = repository.path / ".git/info/exclude"
    exclude.write_bytes(b"*.mine")
    if inside == "tree":
        repository.git("worktree", "add", tmp_path / "tree")
        repository, inside = Repository(tmp_path / "tree"), ""
    (folder := repository.path / inside).mkdir(parents=True, exist_ok=True)
    user.run("workspace", "add", "--keep-out-of-git", folder)
    listed = exclude.read_bytes()
    user.run("pulse", "a note")
    (folder / "memory/theirs.md").touch()
    assert [line.strip('"').rpartition("/")[2] for line in untracked(repository).splitlines()] == [
        "theirs.md"
    ]
    assert "git add" not in user.run("workspace", "add", folder).stderr
    user.run("workspace", "add", "--keep-out-of-git", folder)
    assert exclude.read_bytes() == listed
    assert listed.startswith(b"*.mine\n")


def test_a_journal_that_is_tracked_already_is_named(user, tmp_path):
    repository = Repository(tmp_path / "orbit")
    user.run("pulse", "--workspace", repository.path)
    repository.git("add", "-A")
    assert "git add" not in user.run("workspace", "add", repository.path).stderr
    assert (
        "git rm --cached memory/" in user.run("workspace", "add", "--keep-out-of-git", repository.path).stderr
    )


def test_outside_a_repository_the_flag_is_refused_and_nothing_is_said_without_it(user, tmp_path):
    assert (
        "not in a git repository"
        in user.run("workspace", "add", "--keep-out-of-git", tmp_path, expect=2).stderr
    )
    assert [each["name"] for each in user.json("workspace", "list")] == ["default"]
    assert "git" not in user.run("workspace", "add", tmp_path).stderr.replace(str(tmp_path), "")
