"""A real git repository."""

import os
import subprocess

from .needs import need_programs


class Repository:
    def __init__(self, path, *init_options):
        need_programs("git")
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        if not (path / ".git").exists():
            self.git("init", "--initial-branch=main", *init_options)

    def git(self, *arguments, check=True, env=None):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        # Tests that a git hook starts inherit variables that point at the outer repository.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = ["git", *identity, *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.path, env=environment | (env or {}), check=check, capture_output=True
        )

    def commit(self, text, name="notes.txt"):
        (self.path / name).write_text(text, encoding="utf-8")
        self.git("add", name)
        return self.git("commit", "-m", "Change a file")

    def diverge(self, other_file="notes.txt"):
        """Four commits that leave `main` and `side` apart; with the default file they conflict."""
        self.commit("first", "notes-on-the-side.txt")
        self.commit("base")
        self.git("checkout", "-b", "side")
        self.commit("theirs", other_file)
        self.git("checkout", "main")
        self.commit("ours")
