"""The files that a command is about, and the workspace whose memory they belong to."""

import math
import os
from collections.abc import Callable
from functools import cached_property
from itertools import starmap
from pathlib import Path

from ...errors import InputError
from ...formats.text import count_of
from ...system.folders import Folders
from ..workspaces.walk import Walk
from ..workspaces.workspaces import Workspaces
from .languages import BY_SUFFIX
from .library import learned_pattern, load_library
from .paths import existing, from_here
from .rewrites import Rewriter
from .state import StateFile
from .summary import memory_folder

MAX_FILES = 2_000_000
# Copies and products of other code. The walk already leaves out dependencies, caches and ignored files.
_DERIVED_FOLDERS = frozenset({"_vendor", "vendored", "third_party", "generated", "__generated__"})
_BUILD_FOLDERS = ("build/lib/", "dist/")
_DERIVED_ENDINGS = (".min.js", ".bundle.js", ".d.ts", ".d.mts", ".d.cts", "_pb2.py", "_pb2_grpc.py")


class Project:
    def __init__(self, folders: Folders, path: Path | str, warn: Callable[[str], None]) -> None:
        self.folders = folders
        self.warn = warn
        self.target = target = existing(path)
        if not target.is_dir() and not (target.is_file() and target.suffix.lower() in BY_SUFFIX):
            raise InputError(f"{path} is not a Python, JavaScript or TypeScript file; name one, or a folder")
        self.root = _workspace_of(folders, target if target.is_dir() else target.parent)
        self.memory = memory_folder(folders, self.root)
        self.state = StateFile(self.memory, warn)

    @cached_property
    def rewriter(self) -> Rewriter:
        library, state = load_library(self.folders), self.state.load()
        taken, refused = {pattern.name for pattern in library}, state.rejected_shapes()
        lessons = {
            name: each
            for name, each in state.lessons.items()
            if name not in taken and each.shape not in refused
        }
        return Rewriter((*library, *filter(None, starmap(learned_pattern, lessons.items()))))

    def has_file(self, relative: str) -> bool:
        """Under just that name, also where the disk ignores case."""
        file = self.root / relative
        return file.is_file() and file.name in os.listdir(file.parent)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def place(self, relative: str, line: int | None = None) -> str:
        return from_here(self.root / relative, line)

    def covers(self, relative: str) -> bool:
        """Whether that path of the workspace is the target, or is in it."""
        return (self.root / relative).is_relative_to(self.target)

    def source_files(self) -> list[Path]:
        if not self.target.is_dir():
            return [self.target]
        walk = Walk(self.target, left_out=self.folders, deadline=math.inf)
        found: list[str] = []
        top, seen = None, 0
        for batch in walk:
            top = top or batch.folder
            folder = batch.folder.removeprefix(top)
            if (seen := seen + len(batch.names)) > MAX_FILES:
                raise InputError(f"{self.target} holds over {MAX_FILES:,} files; name a folder inside it")
            if _DERIVED_FOLDERS.isdisjoint(folder.split("/")) and not folder.startswith(_BUILD_FOLDERS):
                found += [folder + name for name in batch.names if _is_source(name)]
        if walk.unreadable_folders:
            self.warn(f"{count_of(walk.unreadable_folders, 'folder')} could not be read")
        return [self.target / name for name in sorted(found)]


def _is_source(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in BY_SUFFIX and not name.endswith(_DERIVED_ENDINGS)


def _workspace_of(folders: Folders, folder: Path) -> Path:
    """The nearest folder that is a workspace, is a repository or was scanned before; else `folder`."""
    added = Workspaces(folders).project_of(folder)
    for candidate in (folder, *folder.parents):
        if (added and candidate == added.path) or os.path.lexists(candidate / ".git"):
            return candidate
        if memory_folder(folders, candidate).is_dir():
            return candidate
    return folder
