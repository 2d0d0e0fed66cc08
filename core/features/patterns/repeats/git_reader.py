"""What git knows: the files, and their earlier text.

Only commands that read objects and list names are run. `diff` and `status` would run the filters,
converters and file monitor that a repository's configuration names.
"""

from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from ....errors import InputError, TidelampError
from ....formats.text import one_line
from ....git.run import run_git
from ....system.children import Finished

_BLOBS_AT_ONCE = 100
_FILE_MODES = ("100644", "100755")
_SECONDS = 300  # listing a huge work tree on a cold disk


class GitReader:
    def __init__(self, root: Path) -> None:
        self.root = root
        found = self._run("rev-parse", "--git-dir")
        if found.code:
            raise InputError(f"git cannot open the repository in {root}: {_reason(found)}")

    def starting_point(self, ref: str | None) -> str | None:
        """The commit at which this branch left `ref`; HEAD by default, and None before the first commit."""
        if ref is None:
            return self._commit("HEAD")
        if not (commit := self._commit(ref)):
            raise InputError(
                f"git knows no commit '{one_line(ref)}' here; name a branch, tag or commit, or fetch it first"
            )
        return self._run("merge-base", commit, "HEAD").output.strip() or commit

    def files(self, *, untracked: bool) -> tuple[list[str], set[str]]:
        """Those of the work tree that are not ignored, and those that a sparse checkout leaves out."""
        others = ("--others", "--exclude-standard") if untracked else ()
        rows = self._read("ls-files", "-z", "-t", "--cached", *others).split("\0")[:-1]
        return sorted({row[2:] for row in rows}), {row[2:] for row in rows if row[0] == "S"}

    def blob_ids(self, commit: str) -> dict[str, str]:
        rows = (row.partition("\t") for row in self._read("ls-tree", "-r", "-z", commit).split("\0"))
        return {path: facts.rpartition(" ")[2] for facts, _, path in rows if facts.startswith(_FILE_MODES)}

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(ids), _BLOBS_AT_ONCE):
            batch = ids[start : start + _BLOBS_AT_ONCE]
            output = BytesIO(self._run("cat-file", "--batch", text="\n".join(batch) + "\n").raw_output)
            for _ in batch:
                size = output.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise TidelampError("this clone lacks the earlier text of a file; clone without --filter")
                yield output.read(int(size) + 1)[:-1]  # git ends each with a line feed of its own

    def _commit(self, ref: str) -> str | None:
        if not ref or ref.startswith(("-", "^")) or "\0" in ref:
            return None
        found = self._run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        return None if found.code else found.output.strip()

    def _read(self, *arguments: str) -> str:
        finished = self._run(*arguments)
        if finished.code:
            raise TidelampError(f"git {arguments[0]} failed: {_reason(finished)}")
        return finished.output

    def _run(self, *arguments: str, text: str = "") -> Finished:
        return run_git(self.root, *arguments, seconds=_SECONDS, text=text)


def _reason(finished: Finished) -> str:
    return one_line(finished.complaint.partition("\n")[0].removeprefix("fatal: "))
