"""One idea of a project: pulses, runs, hours, commits and exports all follow it."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agents import runs
from support.git import Repository
from support.journals import touch
from support.needs import posix_only
from support.week import Week, at
from tidelamp.core.errors import InputError
from tidelamp.core.features.workspaces.registry import Workspaces


class Work(Week):
    """The week's ways of working, with nothing done yet."""

    def __init__(self, folders, home):
        self.folders = folders
        (home / ".gitconfig").write_text("[user]\nemail = me@example.invalid\nname = Me\n")


@pytest.fixture
def work(folders, home):
    return Work(folders, home)


@pytest.fixture
def orbit(home, work):
    work.commit(repository := Repository(home / "code/orbit"), at(40, "09:00"), "Begin")
    return repository


@pytest.fixture
def project(folders, home):
    def of(path):
        found = Workspaces(folders).project_of(home / path)
        return found and found.path.relative_to(home).as_posix()

    return of


def recap(user, **options):
    return {
        each["name"]: (
            [pulse["note"] for pulse in each["pulses"]],
            [commit["subject"] for commit in each["commits"]],
            each["agent_minutes"],
        )
        for each in user.json("recap", "--since", "5d", **options)["projects"]
    }


def exported(user, table):
    return json.loads(user.run("export", "--format", "json", "--table", table, "--out", "-").stdout)[table]


def test_the_nearest_repository_or_added_folder_wins(project, orbit, folders, home):
    touch(home, "code/notes/x", "code/orbit/apps/web/src/x", "code/orbit/apps/api/x")
    Repository(orbit.path / "apps/web/nested")
    (home / "code/notes/.git").mkdir()  # an empty one makes no repository
    assert (project("code/notes"), project("code/orbit/apps/web/src")) == (None, "code/orbit")
    for folder in ("code", "code/orbit/apps/web"):
        Workspaces(folders).add(home / folder)
    assert project("code/notes") == "code"
    assert project("code/orbit/apps/api") == "code/orbit"
    assert project("code/orbit/apps/web/src/x") == "code/orbit/apps/web"
    assert project("code/orbit/apps/web/nested") == "code/orbit/apps/web/nested"


def test_a_work_tree_belongs_to_its_repository_unless_it_was_added(project, orbit, folders, home):
    orbit.git("worktree", "add", home / "tree")
    touch(home, "code/orbit/web/x", "tree/web/x")
    assert project("tree/web") == "code/orbit"
    Workspaces(folders).add(orbit.path / "web")
    assert (project("tree"), project("tree/web")) == ("code/orbit", "code/orbit/web")
    Workspaces(folders).add(home / "tree")
    assert project("tree/web") == "tree"


def test_a_submodule_is_a_project_with_its_own_work_trees(project, orbit, home):
    Repository(home / "library").commit("first")
    orbit.git("-c", "protocol.file.allow=always", "submodule", "add", home / "library", "lib")
    orbit.git("-C", "lib", "worktree", "add", home / "tree")
    assert project("code/orbit/lib") == project("tree") == "code/orbit/lib"


@pytest.mark.parametrize(("bare", "folder"), [("comet.git", "comet.git"), ("comet/.bare", "comet")])
def test_a_bare_repository_and_its_work_trees_are_one_project(user, project, orbit, work, home, bare, folder):
    orbit.git("clone", "--bare", ".", home / bare)
    if bare != folder:
        (home / folder / ".git").write_text("gitdir: ./.bare\n")
    for name in ("one", "two"):
        orbit.git("-C", home / bare, "worktree", "add", home / name)
        user.run("pulse", name, cwd=home / name)
    work.commit(Repository(home / "one"), at(1, "10:00"), "Go on")
    assert project("one") == project("two") == project(f"{bare}/refs") == folder
    assert recap(user) == {"comet": (["one", "two"], ["Go on"], 0)}
    assert user.run("recap").stderr == ""


def test_dot_git_is_never_a_project(user, project, orbit):
    assert project("code/orbit/.git/hooks") == "code/orbit"
    user.run("pulse", "--workspace", orbit.path / ".git")
    user.run("--fossil", program="field-strength", cwd=orbit.path / ".git/refs")
    user.run("workspace", "add", orbit.path / ".git/hooks")
    assert [each["path"] for each in user.json("workspace", "list")] == [str(orbit.path)]
    assert len(user.json("log")) == 2


def test_a_home_folder_under_git_is_a_project_only_if_it_was_added(project, orbit, folders, home):
    Repository(home)
    assert (project("."), project("code"), project("code/orbit")) == (None, None, "code/orbit")
    Workspaces(folders).add(home)
    assert (project("."), project("code"), project("code/orbit")) == (".", ".", "code/orbit")


@posix_only
def test_a_link_leads_to_the_project_of_its_target(project, orbit, home):
    Repository(home / "other")
    touch(orbit.path, "src/x")
    (home / "other/link").symlink_to(orbit.path / "src")
    assert project("other/link") == "code/orbit"


def test_a_pulse_goes_to_its_own_repository_and_only_outside_any_to_the_active_project(user, orbit, home):
    touch(home, "billing/x", "loose/x", "code/orbit/src/x")
    user.run("workspace", "add", "billing")
    user.run("pulse", "typed", cwd=orbit.path / "src")
    user.run("pulse", "named", "--workspace", orbit.path / "src")
    user.run("pulse", "outside", cwd=home / "loose")
    user.run("pulse", "apart", "--workspace", "loose")
    listed = user.json("workspace", "list")
    assert [(each["name"], each["added"], each["active"]) for each in listed] == [
        ("billing", True, True),
        ("orbit", False, False),
    ]
    shutil.rmtree(orbit.path)
    shutil.rmtree(user.folders.data / "pulses")
    assert {row["note"]: row["workspace"] for row in exported(user, "pulses")} == {
        "typed": str(orbit.path),
        "named": str(orbit.path),
        "outside": str(home / "billing"),
        "apart": str(home / "loose"),
    }
    assert "missing" not in user.run("status").stdout


def test_a_repository_where_an_agent_works_can_be_chosen_in_the_menu(sim, user, orbit, work):
    work.agent(orbit.path, at(1, "10:00"), 10)
    user.run("status")
    sim.settle()
    assert "orbit" in sim.labels("workspace")
    assert user.run("workspace", "use", "orbit").stderr == "The active project is now orbit.\n"
    user.run("workspace", "remove", "orbit")
    work.agent(orbit.path, at(1, "11:00"), 10)
    user.run("status")
    assert [each["name"] for each in user.json("workspace", "list")] == ["default"]


def test_runs_hours_and_commits_go_to_the_added_folder_that_they_were_in(user, orbit, work, folders):
    for name in ("web", "payments-api"):
        (orbit.path / "apps" / name).mkdir(parents=True)
        user.run("workspace", "add", orbit.path / "apps" / name)
    work.agent(orbit.path / "apps/web", at(1, "10:00"), 30)
    work.agent(orbit.path, at(1, "11:00"), 10)
    touch(orbit.path, "apps/web/page.js")
    orbit.git("add", "-A")
    work.commit(orbit, at(1, "10:30"), "Add a page")
    work.commit(orbit, at(1, "11:30"), "Tidy the top")
    assert recap(user) == {"web": ([], ["Add a page"], 30), "orbit": ([], ["Tidy the top"], 10)}
    work.hook(orbit.path / "apps/web", "now", at(0, "00:00") + 1, "SessionStart")
    user.run(
        "hook",
        input=json.dumps(
            {"hook_event_name": "Stop", "session_id": "now", "cwd": str(orbit.path / "apps/web")}
        ),
    )
    assert [(run.project, run.project_path) for run in runs(folders)] == [
        ("web", str(orbit.path / "apps/web"))
    ]


def test_hours_in_a_work_tree_that_is_gone_stay_with_its_repository(user, orbit, work, home):
    user.run("workspace", "add", "code")
    orbit.git("worktree", "add", home / "code/tree")
    work.agent(home / "code/tree", at(1, "10:00"), 30)
    orbit.git("worktree", "remove", home / "code/tree")
    assert recap(user) == {"orbit": ([], [], 30)}


def test_the_recap_finds_the_repository_it_is_run_in_and_those_below_an_added_folder(user, orbit, work):
    work.commit(orbit, at(1, "10:00"), "Add the parser")
    found = {"orbit": ([], ["Add the parser"], 0)}
    assert (recap(user), recap(user, cwd=orbit.path)) == ({}, found)
    user.run("workspace", "add", "code")
    assert recap(user) == found


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("flags", [None, [], ["--shared"]])
def test_a_moved_project_keeps_its_notes_and_hours(user, orbit, work, home, flags, is_stored):
    if flags is not None:
        user.run("workspace", "add", *flags, orbit.path)
    user.run("pulse", "before", cwd=orbit.path)
    work.agent(orbit.path, at(1, "10:00"), 30)
    if is_stored:
        user.run("status")
    comet = orbit.path.rename(home / "comet")
    user.run("pulse", "after", cwd=comet)
    assert recap(user) == {"comet": (["before", "after"], [], 30)}
    assert {row["path"] for row in exported(user, "project_days")} == {str(comet)}
    assert [each["name"] for each in user.json("workspace", "list") if each["name"] != "default"] == ["comet"]
    user.run("pulse", "new", cwd=Repository(home / "code/orbit").path)
    assert recap(user) == {"comet": (["before", "after"], [], 30), "orbit": (["new"], [], 0)}


def test_an_agent_in_the_new_place_is_enough_to_follow_a_move(user, orbit, work, home):
    work.agent(orbit.path, at(2, "10:00"), 30)
    user.run("status")
    work.agent(orbit.path, at(2, "12:00"), 10)
    (home / "code").rename(home / "src")
    (home / "src/orbit").rename(home / "src/comet")
    work.agent(home / "src/comet", at(1, "10:00"), 20)
    assert recap(user) == {"comet": ([], [], 60)}


@pytest.mark.parametrize(("is_clone", "holder"), [(True, "orbit"), (False, "aside")])
def test_notes_stay_with_a_fresh_clone_but_not_with_a_stranger_of_the_same_name(
    user, orbit, home, is_clone, holder
):
    user.run("pulse", "mine", cwd=orbit.path)
    aside = Repository(orbit.path.rename(home / "code/aside"))
    if is_clone:
        aside.git("clone", ".", orbit.path)
    else:
        Repository(orbit.path).commit("unrelated")
    found = {name: user.json("log", cwd=home / "code" / name) for name in ("aside", "orbit")}
    assert [name for name in found if found[name]] == [holder]


def test_a_new_repository_gets_nothing_of_a_deleted_one(user, orbit, home):
    user.run("pulse", "mine", cwd=orbit.path)
    shutil.rmtree(orbit.path)
    comet = Repository(home / "code/comet")  # it may well get the same inode
    assert user.json("log", cwd=comet.path) == []
    assert [pulse["workspace"] for pulse in user.json("log", "--all")] == ["orbit"]


def test_pulses_that_all_notice_a_move_at_once_lose_nothing(user, orbit, home):
    user.run("pulse", "0", cwd=orbit.path)
    comet = orbit.path.rename(home / "comet")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda note: user.run("pulse", note, cwd=comet), "123456"))
    assert sorted(pulse["note"] for pulse in user.json("log", cwd=comet)) == list("0123456")


def test_a_work_tree_stays_with_a_repository_whose_move_has_broken_its_link(user, orbit, home):
    orbit.git("worktree", "add", home / "tree")
    user.run("pulse", "before", cwd=home / "tree")
    comet = orbit.path.rename(home / "comet")
    user.run("pulse", "unnoticed", cwd=home / "tree")
    user.run("log", cwd=comet)
    user.run("pulse", "after", cwd=home / "tree")
    assert recap(user) == {"comet": (["before", "unnoticed", "after"], [], 0)}


def test_doctor_names_the_project_check_for_programs_and_for_people(user):
    assert '"Workspace"' in user.run("doctor", "--json", expect=None).stdout
    assert "Workspace" not in user.run("doctor", expect=None).stdout


def test_a_stranger_that_takes_the_name_gets_no_notes_even_if_it_is_used_first(user, orbit, home):
    user.run("pulse", "mine", cwd=orbit.path)
    aside = orbit.path.rename(home / "code/orbit-old")
    user.run("pulse", "new", cwd=Repository(orbit.path).path)
    found = [[pulse["note"] for pulse in user.json("log", cwd=each)] for each in (aside, orbit.path)]
    assert found == [["mine"], ["new"]]


@pytest.mark.parametrize(
    "command", ["workspace list", "log --all", "export --format csv --table pulses --out -"]
)
def test_a_command_about_all_projects_follows_the_move_of_the_one_it_runs_in(user, orbit, home, command):
    user.run("pulse", "mine", cwd=orbit.path)
    done = user.run(*command.split(), cwd=orbit.path.rename(home / "comet"))
    assert (done.stderr, "comet" in done.stdout, "orbit" in done.stdout) == ("", True, False)


def test_a_projects_name_beats_a_subfolder_of_that_name(user, orbit, home):
    touch(home, "docs/x", "code/orbit/docs/x")
    user.run("workspace", "add", "docs")
    for named in ("docs", "./docs"):
        user.run("pulse", "--workspace", named, named, cwd=orbit.path)
    filed = {pulse["note"]: pulse["workspace"] for pulse in user.json("log", "--all")}
    assert filed == {"docs": "docs", "./docs": "orbit"}


def test_namesakes_in_parents_of_one_name_are_told_apart(user, home):
    for name in ("work/src/app", "play/src/app", "old/app"):
        user.run("pulse", name, cwd=Repository(home / name).path)
    assert [pulse["workspace"] == pulse["note"] for pulse in user.json("log", "--all")] == [True] * 3
    assert "workspace list" in user.run("log", "--workspace", "app", expect=2).stderr


def test_the_log_of_all_projects_has_this_ones_after_an_erase(user, orbit):
    user.run("pulse", "mine", cwd=orbit.path)
    user.run("erase", "--yes")
    assert [pulse["note"] for pulse in user.json("log", "--all", cwd=orbit.path)] == ["mine"]


def test_the_log_of_all_projects_says_that_their_list_is_damaged(user, orbit, folders):
    user.run("pulse", "mine", cwd=orbit.path)
    (folders.data / "workspaces.json").write_text("{")
    assert "is damaged" in user.run("log", "--all").stderr


def test_a_repository_that_was_moved_by_copying_keeps_its_notes(user, orbit, work, home):
    user.run("pulse", "mine", cwd=orbit.path)
    work.commit(stranger := Repository(home / "other/orbit"), at(30, "09:00"), "Unrelated")
    copy = shutil.copytree(orbit.path, home / "disk/orbit")
    assert user.json("log", cwd=copy) == []
    (home / "code").rename(home / "trash")
    assert user.json("log", cwd=stranger.path) == []
    assert [pulse["note"] for pulse in user.json("log", cwd=copy)] == ["mine"]


@posix_only
def test_a_deleted_current_folder_is_named_as_the_cause(folders, home, monkeypatch):
    (gone := home / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    with pytest.raises(InputError, match="current folder was deleted"):
        Workspaces(folders).at("orbit")
