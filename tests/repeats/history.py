"""Every complaint about a project's history, with both pieces of code, to be read and judged.

history.py FOLDER                   the last 100 commits of a git repository
history.py PACKAGE PART [COUNT]     the last 100 releases of pypi:NAME or npm:NAME, each as one commit
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from projects import check, commit, git, unpack

COMMITS = 100
SHOWN_LINES = 40


def commits_of(repository, folder):
    git(folder.parent, "clone", Path(repository).resolve(), folder)
    for each in git(
        folder, "rev-list", "--first-parent", "--reverse", f"-{COMMITS}", "--min-parents=1", "HEAD"
    ).split():
        git(folder, "checkout", "--detach", each)
        yield each[:7]


def releases(package):
    """Oldest first, without pre-releases. `NAME@VERSION` ends the list there."""
    registry, name, last = re.fullmatch(r"(pypi|npm):(.[^@]*)@?(.*)", package).groups()
    pip = [sys.executable, "-m", "pip", "index", "versions", "--json", name]
    listed = json.loads(
        subprocess.check_output(pip if registry == "pypi" else ["npm", "view", name, "versions", "--json"])
    )
    versions = [
        each
        for each in (listed["versions"] if registry == "pypi" else listed)
        if re.fullmatch(r"[\d.]+", each)
    ]
    versions.sort(key=lambda version: list(map(int, version.split("."))))
    end = versions.index(last) + 1 if last else None
    return [name + ("==" if registry == "pypi" else "@") + each for each in versions[:end]]


def releases_as_commits(package, part, count, folder):
    for number, release in enumerate(releases(package)[-int(count) - 1 :]):
        unpack(release, part, folder)
        commit(folder)
        if number:
            yield release


def main(scratch, project, part=None, count=COMMITS):
    folder = scratch / "project"
    steps = releases_as_commits(project, part, count, folder) if part else commits_of(project, folder)
    complaints = commits = 0
    for name in steps:
        commits += 1
        for repeat in check(folder, scratch, "--since", "HEAD~"):
            complaints += 1
            print(f"\n=== {complaints}. {name}: {repeat['message']} ({repeat['similarity']})")
            for place in (repeat, repeat["of"]):
                lines = (
                    (folder / place["path"])
                    .read_text("utf-8")
                    .split("\n")[place["line"] - 1 : place["end_line"]]
                )
                print(f"--- {place['path']}:{place['line']}", *lines[:SHOWN_LINES], sep="\n", flush=True)
    print(f"\n{complaints} complaints in {commits} commits")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name).resolve(), *sys.argv[1:])
