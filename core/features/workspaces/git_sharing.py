"""Hides a project's journal and last sample from git and npm, and shows them again.

A `.gitignore` beside each file names that file and itself, so the user's other files there stay visible.

Where the user has a `.gitignore` there already, the rule goes into `info/exclude`. `git clean -x` and `docker
build` still reach a hidden file.
"""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from ...errors import TidelampError
from ...git.files import common_folder, git_folder_of, read_tail
from ...git.run import run_git
from ...system.data_folder import make_private_folder
from ...system.files import ChangeStamp, change_stamp, write_atomically
from .paths import repository_around
from .plain_files import check_plain
from .workspace import OWN_FILES, Keeping, Workspace

_MARK = b"# Tidelamp's "
_HEADING = _MARK + b"journal is kept out of git here; `tidelamp workspace add --shared` undoes that"
_GIT_IGNORE_FILE, _NPM_IGNORE_FILE = ".gitignore", ".npmignore"
_RULE_START = re.compile(rb"^!?/?(\*\*/)*")


def hide_journal(workspace: Workspace) -> None:
    """Hide what already lies in its folder, such as an earlier release's journal. It never raises."""
    if workspace.is_available():
        for file in _files_in_folder(workspace):
            with suppress(OSError, TidelampError):
                if os.path.lexists(file):
                    _hide_file(workspace, file)


def prepare_file(workspace: Workspace, file: Path) -> None:
    """Make the folder for one of the two files, refuse a link in their place, and hide the file from git.

    In a project only the last level is made, so a vanished project stays gone.
    """
    check_plain(file)
    if workspace.private:
        make_private_folder(file.parent)
    else:
        file.parent.mkdir(exist_ok=True)
        _hide_file(workspace, file)


def _hide_file(workspace: Workspace, file: Path) -> None:
    """Hide one of the two files in the project, unless it is shared or tracked. It need not exist yet."""
    top = repository_around(workspace.path)
    above = (folder for folder in file.parents if folder.is_relative_to(top or workspace.path))
    is_in_package = any(os.path.exists(each / "package.json") for each in above)
    if workspace.keeping is Keeping.SHARED or not (top or is_in_package):
        return
    check_plain(file)
    for_git, for_npm = file.with_name(_GIT_IGNORE_FILE), file.with_name(_NPM_IGNORE_FILE)
    for_npm = for_npm if os.path.lexists(for_npm) else for_git  # npm reads only one of them
    if (_ignores(for_git, file) and _ignores(for_npm, file)) or is_tracked(file):
        return
    if not os.path.lexists(for_git):
        write_atomically(for_git, b"\n".join((_HEADING, *_rules_beside(file), b"")), mode=0o644)
    elif top and not _ignores(for_git, file):
        _add_rule(_exclude_file(top), _rule(file, top))
    # npm does not read `info/exclude`, so in a package only a line in the user's own file stops it.
    if is_in_package and not _ignores(for_npm, file):
        check_plain(for_npm)
        _add_rule(for_npm, _rule(file, file.parent))


def hide_data_folder(data: Path) -> None:
    """Hide the data folder from a repository around it, such as one of dot-files. It never raises."""
    with suppress(OSError):
        if top := repository_around(data.parent):
            _add_rule(_exclude_file(top), _rule(data, top))


def exclude(workspace: Workspace) -> None:
    """List both files in the `info/exclude` of this clone, which nobody else sees."""
    if top := repository_around(workspace.path):
        for file in _files_in_folder(workspace):
            _add_rule(_exclude_file(top), _rule(file, top))


def remove_rules(workspace: Workspace) -> None:
    """Take out every ignore rule that Tidelamp wrote for the two files."""
    files = _files_in_folder(workspace)
    if top := repository_around(workspace.path):
        _remove_rules(_exclude_file(top), [_rule(file, top) for file in files])
    for file in files:
        for name in (_GIT_IGNORE_FILE, _NPM_IGNORE_FILE):
            _remove_rules(file.with_name(name), _rules_beside(file))


def is_tracked(file: Path) -> bool:
    """Tell whether git tracks the file. Where git is missing or cannot say, it does not."""
    top = repository_around(file.parent)
    git_folder = top and git_folder_of(str(top))
    with suppress(TidelampError):
        return bool(git_folder) and _is_in_index(file, change_stamp(Path(git_folder, "index")))
    return False


@lru_cache(maxsize=64)
def _is_in_index(file: Path, _index_stamp: ChangeStamp) -> bool:
    """Ask git whether it tracks the file. The answer is cached, because the tray asks at every scan."""
    return bool(run_git(file.parents[1], "ls-files", f"{file.parent.name}/{file.name}", seconds=3).raw_output)


def _files_in_folder(workspace: Workspace) -> list[Path]:
    return [] if workspace.is_default else [workspace.path / name for name in OWN_FILES]


def _exclude_file(top: Path) -> Path:
    return Path(common_folder(git_folder_of(str(top)) or str(top)), "info", "exclude").resolve()


def _rule(file: Path, folder: Path) -> bytes:
    """Return the rule that names exactly this file, for an ignore file in `folder`."""
    escaped = re.sub(r"[\\*?\[]", r"\\\g<0>", file.relative_to(folder).as_posix())
    return os.fsencode("/" + re.sub(r"[\r\n]", "?", escaped))


def _rules_beside(file: Path) -> list[bytes]:
    return [_rule(each, file.parent) for each in (file, file.with_name(_GIT_IGNORE_FILE))]


def _ignores(ignore_file: Path, file: Path) -> bool:
    """Tell whether an ignore file hides the file beside it. The last rule that matches the name decides."""
    # Git does not follow a link to an ignore file.
    content = b"" if os.path.islink(ignore_file) else read_tail(str(ignore_file), 1 << 20)
    rules = (line.rstrip(b" ") for line in reversed(content.splitlines()))
    matching = (rule for rule in rules if fnmatchcase(os.fsencode(file.name), _RULE_START.sub(b"", rule)))
    return not next(matching, b"!").startswith(b"!")


def _add_rule(ignore_file: Path, rule: bytes) -> None:
    """Append the rule in one write, so that commands which run at once lose no line."""
    ignore_file.parent.mkdir(exist_ok=True)
    with ignore_file.open("a+b") as file:
        file.seek(0)
        if rule not in (present := file.read()).splitlines():
            opening = b"\n" if present and not present.endswith(b"\n") else b""
            file.write(opening + _HEADING + b"\n" + rule + b"\n")


def _remove_rules(ignore_file: Path, rules: list[bytes]) -> None:
    """Remove those rules where they stand under our heading, and the file if it held nothing else."""
    if not os.path.isfile(ignore_file) or os.path.islink(ignore_file):
        return
    present = ignore_file.read_bytes()
    block = rb"(?m)^%b.*\n(?:(?:%b)\r?\n)+" % (_MARK, b"|".join(map(re.escape, rules)))
    if (rest := re.sub(block, b"", present)) == present:
        return
    if rest:
        write_atomically(ignore_file, rest)
    else:
        ignore_file.unlink()
