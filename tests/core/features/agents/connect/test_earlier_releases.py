"""What releases 0.1.0 and 0.2.0 installed is renewed and removed, and the user's own hooks come back."""

import json

import pytest

from support.hooked import HookedRepository, snapshot
from support.needs import posix_only
from tidelamp.core.features.agents.connect.targets import connection_state

pytestmark = posix_only

MARK = "added by tidelamp connect"
COMMAND = f"/old/tidelamp hook --agent git --data /old/data >/dev/null 2>&1 || true # tidelamp hook, {MARK}"
START = f"#!/bin/sh\n{COMMAND}\n"
SHELL = '#!/bin/sh\necho "${0##*/}" >>~/ran\n'
RUNS_RENAMED = START + '[ ! -x "$0.before-tidelamp" ] || exec "$0.before-tidelamp" "$@"\n'
RUNS_MOVED = (
    START
    + """\
hooks=$(cd -P -- "$(dirname -- "$0")" && pwd); moved=$hooks.before-tidelamp
for each in "$hooks"/* "$hooks"/.[!.]*; do
    link=$moved/${each##*/}
    [ ! -e "$each" ] || [ -e "$link" ] || [ -L "$link" ] || ln -s "../${hooks##*/}/${each##*/}" "$link"
done 2>/dev/null
[ ! -x "$moved"/post-commit ] || exec "$moved"/post-commit "$@"
"""
)
SETTINGS = '{"env": {"KEY": "%s"}, "hooks": {}}'
SET_ASIDE = pytest.mark.parametrize(
    ("aside", "stand_in"),
    [("hooks/post-commit.before-tidelamp", RUNS_RENAMED), ("hooks.before-tidelamp/post-commit", RUNS_MOVED)],
    ids=["0.1.0", "0.2.0"],
)


@pytest.fixture
def repo(tmp_path, user):
    return HookedRepository(tmp_path / "orbit", user)


def connected_settings(folder):
    """The key has been taken out of the settings since the copy was made."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json.before-tidelamp").write_text(SETTINGS % "secret")
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": COMMAND}]}]}
    (folder / "settings.json").write_text(json.dumps({"env": {"KEY": ""}, "hooks": hooks}))
    return folder / "settings.json"


def test_connecting_again_takes_out_the_paths_and_deletes_the_copy(user):
    settings = connected_settings(user.home / ".claude")
    assert "out of date" in connection_state("claude-code", user.folders).problem
    user.run("connect", "claude-code")
    assert "/old" not in settings.read_text()
    assert list(settings.parent.iterdir()) == [settings]
    user.run("connect", "claude-code", "--remove")
    assert settings.read_text() == SETTINGS % ""


def test_uninstall_finds_what_was_never_recorded_even_after_erase(user, repo):
    folders = (user.home / ".claude-work", user.home / ".config/claude", repo.path / ".claude")
    files = [connected_settings(folder) for folder in folders]
    hooks = [
        repo.script(each / "post-commit", f"{START}# This file was {MARK}\n")
        for each in (repo.hooks, user.home / "hooks")
    ]
    repo.git("config", "--global", "core.hooksPath", "~/hooks")
    user.run("workspace", "add", repo.path)
    user.run("erase", "--yes")
    user.run("uninstall")
    assert {file: file.read_text() for folder in folders for file in folder.iterdir()} == dict.fromkeys(
        files, SETTINGS % ""
    )
    assert [hook for hook in hooks if hook.exists()] == []


def test_the_copy_of_settings_that_are_now_broken_is_kept_and_named(user):
    settings = connected_settings(user.home / ".claude")
    settings.write_text("{ broken")
    assert f"- {settings}.before-tidelamp, an old copy" in user.run("uninstall", expect=1).stderr
    assert len(list(settings.parent.iterdir())) == 2


@SET_ASIDE
@pytest.mark.parametrize("options", [(), ("--remove",)])
def test_a_hook_that_was_set_aside_comes_back(repo, aside, stand_in, options):
    repo.script(repo.hooks / "dispatch", SHELL)
    (repo.hooks / "post-commit").symlink_to("dispatch")
    merge = repo.script(repo.hooks / "post-merge", SHELL)
    before = snapshot(repo.path)
    (repo.path / ".git" / aside).parent.mkdir(exist_ok=True)
    (repo.hooks / "post-commit").rename(repo.path / ".git" / aside)
    repo.script(repo.hooks / "post-commit", stand_in)
    repo.script(repo.hooks / "post-merge.before-tidelamp", SHELL, 0o600)
    merge.write_text(SHELL.replace("#!/bin/sh\n", START))
    assert repo.try_commit()[1]
    repo.connect(*options, expect=0 if options else 1)
    assert snapshot(repo.path) == before
    assert not (repo.path / ".git/hooks.before-tidelamp").exists()


@SET_ASIDE
@pytest.mark.parametrize("edited", [True, False], ids=["edited", "replaced"])
def test_a_hook_whose_place_is_taken_is_kept_and_named(repo, aside, stand_in, edited):
    own = repo.script(f".git/{aside}", SHELL)
    hook = repo.script(repo.hooks / "post-commit", (stand_in if edited else START) + "echo newer\n")
    rest = hook.read_text().replace(f"{COMMAND}\n", "")
    assert "earlier hook of yours" in repo.connect("--remove").stderr
    assert (own.read_text(), hook.read_text()) == (SHELL, rest)


def test_git_stops_ignoring_the_name_of_a_hook_that_is_gone(repo):
    hook = repo.script(".husky/post-commit", f"{START}# This file was {MARK}\n")
    exclude = repo.script(".git/info/exclude", f'# "{hook}", {MARK}\n/.husky/post-commit\nmine\n')
    repo.connect("--remove")
    assert (hook.exists(), exclude.read_text()) == (False, "mine\n")
