"""A recap of ten repositories, one of them with 100,000 commits, beside a plain `git log` of that one."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from support.git import Repository
from support.timing import median_milliseconds
from support.user import SCRIPTS, User, move_home

LIMIT_MILLISECONDS = 1000
FILES = 1000


def fill(repository, count):
    """A commit every half hour until now, one in three of them the user's."""
    first, stream = int(time.time()) - 1800 * count, []
    for number in range(count):
        who = f"Someone <{'them' if number % 3 else 'me'}@example.invalid> {first + 1800 * number} +0000"
        file = f"{number % FILES % 30}/{number % FILES}.py"
        stream.append(f"commit refs/heads/main\ncommitter {who}\ndata <<E\nStep {number}\nE\n")
        stream.append(f"M 644 inline {file}\ndata <<E\n{number}\nE\n")
    command = ["git", "-C", repository.path, "fast-import", "--quiet"]
    subprocess.run(command, input="".join(stream), text=True, check=True)
    repository.git("reset", "--hard")


def main():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        move_home(pytest.MonkeyPatch(), home := Path(name))
        (home / ".gitconfig").write_text("[user]\nemail = me@example.invalid\n")
        user = User(home)
        for number, count in enumerate([100_000, *[2000] * 9]):
            fill(repository := Repository(home / f"project-{number}"), count)
            user.run("workspace", "add", repository.path)
            user.run("pulse", "a note", "--workspace", repository.path)
        projects = user.json("recap")["projects"]
        print(f"{len(projects)} projects, {sum(len(each['commits']) for each in projects)} commits listed")
        commands = {
            "git log --author, in the largest": ["git", "-C", home / "project-0", "log", "--author=me@"],
            "recap": [SCRIPTS / "tidelamp", "recap"],
            "recap --since 30d": [SCRIPTS / "tidelamp", "recap", "--since", "30d"],
        }
        return median_milliseconds(commands, rounds=9)[1] > LIMIT_MILLISECONDS or len(projects) < 10


if __name__ == "__main__":
    sys.exit(main())
