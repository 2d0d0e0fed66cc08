from support.git import Repository
from tidelamp.core.features.journal.branches import committed_journals


def versions(workspace):
    return [(path.read_bytes(), is_checked_out) for path, is_checked_out in committed_journals(workspace)]


def test_each_version_comes_once_even_inside_the_hook_of_another_repository(monkeypatch, tmp_path, workspace):
    repository, other = Repository(workspace.path), Repository(tmp_path / "other")
    workspace.journal.parent.mkdir(exist_ok=True)
    repository.commit("older", workspace.journal)
    repository.git("branch", "side")
    repository.commit("newer", workspace.journal)
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(other.path / ".git/objects"))
    assert versions(workspace) == [(b"newer", True), (b"older", False)]


def test_there_is_no_version_without_git(monkeypatch, tmp_path, workspace):
    workspace.journal.parent.mkdir(exist_ok=True)
    Repository(workspace.path).commit("there", workspace.journal)
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert versions(workspace) == []
