"""`connect git` beside the real husky, lefthook and pre-commit: `make test-hook-managers`."""

import subprocess

import pytest

from support.hooked import HookedRepository
from support.needs import need_programs, posix_only

pytestmark = [pytest.mark.slow, posix_only]

JOB = "sh -c 'echo team >>~/ran'"
MANAGERS = {
    "husky": (["husky"], ".husky/{hook}", JOB),
    "lefthook": (["lefthook", "install"], "lefthook.yml", f"{{hook}}:\n  jobs:\n    - run: {JOB}\n"),
    "pre-commit": (
        ["pre-commit", "install", "--hook-type", "{hook}"],
        ".pre-commit-config.yaml",
        "repos:\n- repo: local\n  hooks:\n  - id: team\n    name: team\n    language: system\n"
        f"    always_run: true\n    stages: [{{hook}}]\n    entry: {JOB}\n",
    ),
}


@pytest.mark.parametrize("hook", ["pre-commit", "post-commit"])
@pytest.mark.parametrize("first", ["manager", "tidelamp"])
@pytest.mark.parametrize("manager", MANAGERS)
def test_both_work_in_either_order_and_nothing_is_left(user, tmp_path, manager, first, hook):
    need_programs(manager)
    command, file, configuration = MANAGERS[manager]
    repo = HookedRepository(tmp_path / "orbit", user)
    repo.script(file.format(hook=hook), configuration.format(hook=hook))
    repo.track_all()

    def install():
        subprocess.run([word.format(hook=hook) for word in command], cwd=repo.path, check=True)

    if first == "tidelamp":
        repo.connect()
    install()
    assert repo.try_commit()[1] == ["team"]
    if manager == "husky":
        own = repo.path / ".husky/post-commit"
        before = own.read_text() if own.exists() else ""
        own.write_text(repo.connect(expect=1).stdout + before)
    else:
        repo.connect()
        assert repo.status() == ""
    assert repo.try_commit() == (True, ["team"])
    install()
    heard, ran = repo.try_commit()
    assert ran == ["team"]
    assert heard or (manager, hook) == ("lefthook", "post-commit")
    if manager == "husky":
        own.write_text(before)
    repo.connect("--remove")
    assert (repo.try_commit(), repo.traces()) == ((False, ["team"]), [])
