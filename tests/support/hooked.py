"""A repository with hooks, and the user who connects it."""

import os

from .agents import activities
from .git import Repository


def snapshot(folder):
    """Every file and link below `folder`, less git's own records."""
    records = {"objects", "logs", "refs", "index", "COMMIT_EDITMSG", "notes.txt"}
    return {
        path: (os.readlink(path) if path.is_symlink() else path.read_bytes(), path.lstat().st_mode)
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and not records & set(path.relative_to(folder).parts)
    }


class HookedRepository(Repository):
    def __init__(self, path, user):
        super().__init__(path)
        self.user = user
        self.hooks = path / ".git/hooks"

    def script(self, name, text, mode=0o755):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def track_all(self):
        self.git("add", "--all")
        self.git("commit", "-m", "Share the hooks")

    def status(self):
        return self.git("status", "--porcelain").stdout.decode()

    def connect(self, *options, expect=0):
        return self.user.run("connect", "git", *options, cwd=self.path, expect=expect)

    def try_commit(self):
        """Whether the lamp heard of a new commit, and the words that hooks wrote to ~/ran."""
        ran = self.user.home / "ran"
        ran.write_text("")
        before = len(activities(self.user.folders, "commit"))
        self.commit(os.urandom(8).hex())
        return len(activities(self.user.folders, "commit")) > before, ran.read_text().split()

    def traces(self):
        found = snapshot(self.path).items()
        return [path for path, (held, _) in found if "tidelamp" in f"{path.relative_to(self.path)}{held}"]
