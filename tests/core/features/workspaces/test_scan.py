import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.git import Repository
from support.journals import NOW, touch
from support.needs import linux_only, posix_only
from tidelamp.core.features.workspaces import scan as scan_module
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.features.workspaces.scan import (
    Scan,
    Walk,
    load_scan,
    quick_scan,
    save_scan,
    scan_workspace,
)
from tidelamp.core.features.workspaces.watcher import FileListing
from tidelamp.core.formats.times import DAY, HOUR


def counted(root):
    return {batch.folder[1:] + name for batch in Walk(root, (), float("inf")) for name in batch.names}


def test_energy_is_the_share_modified_in_a_day_and_ages_without_a_scan(workspace):
    for name, age in {"a": HOUR, "b/c": 23 * HOUR, "b/d": DAY + 1, "from-the-future": -DAY}.items():
        touch(workspace.path, name, at=NOW - age)
    scan = scan_workspace(workspace, NOW)
    assert (scan.file_count, scan.last_change_at, scan.partial) == (4, NOW - HOUR, False)
    assert [scan.energy_at(NOW + hours * HOUR) for hours in (0, 2, 24)] == [0.5, 0.25, 0]


def test_an_empty_folder_gives_0(workspace):
    assert scan_workspace(workspace, NOW).energy_at(NOW) == 0


@pytest.fixture(params=["no repository", "untracked", "tracked"])
def put_under_git(request):
    def put(root):
        if request.param != "no repository":
            Repository(root)
        if request.param == "tracked":
            Repository(root).git("add", ".")

    return put


def test_version_control_dependencies_caches_and_our_own_files_are_left_out(tmp_path, put_under_git):
    kept = {"memory/notes.md", "data/rows.csv", "pulse_log.md", "src/venv", ".hidden"}
    touch(tmp_path, *kept, ".hg/x", "web/node_modules/x", "src/__pycache__/x")
    touch(tmp_path, "env311/pyvenv.cfg", "env311/lib/x", "target/CACHEDIR.TAG", "target/debug/x")
    touch(
        tmp_path, "memory/pulse_log.md", "data/last_coherence.json", "data/.tidelamp-1.tmp", "data/state.json"
    )
    put_under_git(tmp_path)
    touch(tmp_path, "module/.git")
    assert counted(tmp_path) == kept


def test_the_data_folder_does_not_count_when_the_workspace_is_home(folders, home):
    assert scan_workspace(Workspaces(folders).add(home), NOW).file_count == 0


@linux_only
def test_links_and_pipes_are_passed_over_and_odd_names_are_not(tmp_path, put_under_git):
    odd = {"line\nbreak.txt", os.fsdecode(b"caf\xe9"), "-rf", "[x]/ "}
    touch(tmp_path / "root", *odd, "line\nbreak.log", ".gitignore")
    touch(tmp_path, "outside/x")
    (tmp_path / "root/.gitignore").write_text("*.l[o]g\n.gitignore")
    for name, target in {"out": "../outside", "loop": ".", "file": "../outside/x", "dead": "none"}.items():
        (tmp_path / "root" / name).symlink_to(target)
    put_under_git(tmp_path / "root")
    os.mkfifo(tmp_path / "root/[x]/pipe")
    assert counted(tmp_path / "root") == odd


@posix_only  # the Windows rig has no git
def test_a_folder_larger_than_a_batch_still_honours_its_gitignore(tmp_path):
    touch(tmp_path, *(f"{index}.{'log' if index % 2 else 'txt'}" for index in range(4200)))
    (tmp_path / ".gitignore").write_text("*.log\n")
    assert len(counted(tmp_path)) == 2101


def test_past_the_file_limit_the_reading_is_partial(monkeypatch, workspace):
    monkeypatch.setattr(scan_module, "MAX_FILES", 3)
    touch(workspace.path, "a/1", "b/1", "c/1")
    assert not scan_workspace(workspace, NOW).partial
    touch(workspace.path, "d/1", "e/1", "f/1")
    scan = scan_workspace(workspace, NOW)
    assert (scan.file_count, scan.partial) == (4, True)
    assert "partial reading: orbit has over 3 files" in scan.problems(workspace)[0]


def test_a_scan_out_of_time_is_partial_and_yields_to_a_whole_one_of_the_same_day(workspace):
    touch(workspace.path, "top", "a/1")
    assert quick_scan(workspace, NOW, max_seconds=-1).partial
    save_scan(workspace, Scan(NOW - 3 * HOUR, 77))
    assert quick_scan(workspace, NOW, max_seconds=-1).file_count == 77


@given(
    junk=st.binary() | st.sampled_from([b"{}", b'{"scanned_at": "x"}', b'{"scanned_at": 1, "recent": [1]}'])
)
def test_a_damaged_saved_scan_is_no_scan(folders, workspace, junk):
    save_scan(workspace, Scan(NOW))
    next((folders.data / "scans").iterdir()).write_bytes(junk)
    assert load_scan(workspace) is None


def test_changes_between_two_scans(workspace):
    root = workspace.path
    for age, name in enumerate(["same/a", "edited", "old-name", "moved/a", "moved/b", "gone/a", "gone/b"]):
        touch(root, name, at=NOW - DAY - age)
    first = FileListing()
    scan_workspace(workspace, NOW, on_batch=first.see)
    assert first.changes_since(first) == {}

    touch(root, "edited", "new", at=NOW)
    (root / "old-name").rename(root / "same/new-name")
    (root / "moved").rename(root / "elsewhere")
    shutil.rmtree(root / "gone")
    second = FileListing()
    scan_workspace(workspace, NOW, on_batch=second.see)
    assert second.changes_since(first) == {"added": 1, "removed": 2, "renamed": 3, "modified": 1}


TREE = [
    f"{folder}{name}"
    for folder in ("", "a/", "a/b/", "a/b/a/", "b/", "b/a.log/", "doc/")
    for name in ("x", "a.txt", "ab", "b.log", "1.pyc", "#c", "!d", "e f", "doc.md")
]


PIECES = ["a", "b", "x", "doc", "*", "**", "?", "*.log", "a*", "a*t", "[ab]", "*.py[cod]", "[!a]*"]
PIECES += ["\\#c", "\\!d", "e\\ f", "e f ", "[ab]*"]
RULES = st.lists(
    st.tuples(
        st.sampled_from(["", "", "!"]),
        st.sampled_from(["", "", "/"]),
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("/".join),
        st.sampled_from(["", "", "/"]),
    ).map("".join),
    max_size=6,
).map("\n".join)


def assert_agrees_with_git(root, outer, inner):
    """The same files count before and after the folder becomes a repository."""
    shutil.rmtree(root / ".git", ignore_errors=True)
    touch(root, *TREE)
    (root / ".gitignore").write_text(outer)
    (root / "a/.gitignore").write_text(inner)
    outside = counted(root)
    assert listed_by_git(Repository(root)) == counted(root) == outside


@posix_only
@given(outer=RULES, inner=RULES)
def test_random_rules_agree_with_git(tmp_path, outer, inner):
    assert_agrees_with_git(tmp_path, outer, inner)


@posix_only
@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("*\n!*/\n!*.txt", ""),
        ("*\n!*/\n!a", ""),
        ("a/\n!a/x", "!ab"),
        ("a/**\n!a/b/\n!a/b/x", ""),
        ("*.log\r\n# x\r\n/x\r\n", "!b.log\n/b/x"),
        ("**/a/b\ndoc/*.md\n/*/x", ""),
        ("\ufeffx", "**/"),
        ("*o*\n[\nx\\", "a**"),
    ],
)
def test_well_known_traps_agree_with_git(tmp_path, outer, inner):
    assert_agrees_with_git(tmp_path, outer, inner)


def test_a_folder_inside_a_repository_honours_the_rules_above_it_unless_they_hide_it(tmp_path):
    touch(Repository(tmp_path).path, "app/keep", "app/out/x", "app/x.log")
    (tmp_path / ".gitignore").write_text("*.log\n/app/out/")
    assert counted(tmp_path / "app") == {"keep"}
    (tmp_path / ".gitignore").write_text("*")
    assert len(counted(tmp_path / "app")) == 3


@given(junk=st.binary() | st.text("[]!^-\\*?/:az\n ").map(str.encode))
def test_junk_rules_never_stop_the_scan(tmp_path, junk):
    touch(tmp_path, "a/z")
    (tmp_path / ".gitignore").write_bytes(junk)
    assert counted(tmp_path) <= {".gitignore", "a/z"}


def listed_by_git(repository):
    names = repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
    return {name for name in names.decode().split("\0") if (repository.path / name).is_file()}


@pytest.mark.parametrize("in_work_tree", [False, True])
@pytest.mark.parametrize("global_file", [".config/git/ignore", "named by an included file"])
def test_in_a_repository_it_counts_what_git_lists(home, tmp_path, in_work_tree, global_file):
    repository = Repository(tmp_path / "orbit")
    touch(repository.path, "out/kept/tracked.js", "forced.log")
    repository.git("add", ".")
    repository.commit("out/\n*.log\n!wanted.bak\n*.TMP", ".gitignore")
    (repository.path / ".git/info/exclude").write_text("/scratch\n!mine.swp\n")
    touch(home, "dotfiles/ignore", ".config/git/config")
    (home / "dotfiles/ignore").write_text("*.swp\r\n*.bak\r\n")
    (home / global_file).symlink_to(home / "dotfiles/ignore")
    if global_file != ".config/git/ignore":
        (home / ".gitconfig").write_text("[include]\npath = more\n")
        (home / "more").write_text(f'[core]\nexcludesFile = "~/{global_file}"\nignoreCase = true\n')
    if in_work_tree:
        repository.git("worktree", "add", tmp_path / "tree")
        repository = Repository(tmp_path / "tree")
    repository.git("worktree", "add", ".claude/worktrees/otter")
    Repository(repository.path / "libs/clone").commit("theirs")
    names = "a.py a.log a.swp mine.swp a.bak wanted.bak a.tmp scratch/x src/scratch out/x out/kept/x no/x"
    touch(repository.path, *names.split(), "no/.git/empty")
    assert counted(repository.path) == listed_by_git(repository)
    assert {"out/kept/tracked.js", "mine.swp", "wanted.bak", "no/x"} < counted(repository.path)


@pytest.mark.parametrize("has_rules", [False, True])
def test_in_a_folder_of_repositories_each_keeps_its_own_rules(tmp_path, has_rules):
    if has_rules:
        (tmp_path / ".gitignore").write_text(".gitignore\nshown")
    repository = Repository(tmp_path / "orbit")
    (repository.path / ".git/info/exclude").write_text("/hidden")
    Repository(repository.path / "inner").commit("theirs")
    touch(tmp_path, "hidden", "orbit/hidden", "orbit/shown")
    assert counted(tmp_path) == {"hidden", "orbit/shown"}


@posix_only
def test_nothing_that_the_repositorys_configuration_names_is_run(tmp_path):
    repository = Repository(tmp_path / "orbit")
    repository.commit("* filter=mine", ".gitattributes")
    for key in ("core.fsmonitor", "core.pager", "filter.mine.clean"):
        repository.git("config", key, f"touch {tmp_path}/ran #")
    assert counted(repository.path) == {".gitattributes"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", ["index", "config"])
def test_a_repository_that_git_cannot_read_is_walked(tmp_path, damage):
    Repository(tmp_path).commit("*.log", ".gitignore")
    touch(tmp_path, "src/a.py", "src/a.log")
    (tmp_path / ".git" / damage).write_text("[junk")
    assert counted(tmp_path) == {".gitignore", "src/a.py"}


@posix_only
def test_tracked_files_count_once_in_a_conflict_and_not_when_deleted_or_behind_a_link(tmp_path):
    repository = Repository(tmp_path / "orbit")
    touch(tmp_path, "orbit/linked/x", "orbit/deleted", "outside/x")
    repository.git("add", ".")
    repository.diverge()
    repository.git("merge", "side", check=False)
    shutil.rmtree(repository.path / "linked")
    (repository.path / "linked").symlink_to(tmp_path / "outside")
    (repository.path / "deleted").unlink()
    names = [name for batch in Walk(repository.path, (), float("inf")) for name in batch.names]
    assert sorted(names) == ["notes-on-the-side.txt", "notes.txt"]


def test_a_list_from_git_that_is_read_in_several_blocks_loses_no_file(tmp_path):
    names = {f"folder/{'x' * 100}{index}" for index in range(1500)}
    touch(Repository(tmp_path).path, *names)
    assert counted(tmp_path) == names
