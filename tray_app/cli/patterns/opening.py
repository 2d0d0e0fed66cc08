"""What every action starts with."""

import argparse
from collections.abc import Iterable

from tqdm import tqdm

from ....core.features.catalogue import require_settings
from ....core.features.patterns.examining import Examined
from ....core.features.patterns.library import load_library
from ....core.features.patterns.project import Project
from ....core.features.patterns.rewrites import Rewriter
from ....core.features.patterns.scan import Discover, Scan, scan
from ....core.folders import Folders
from ..output import warn
from .showing import place


def open_project(options: argparse.Namespace) -> Project:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    return Project(folders, options.path, warn)


def open_rewriter(project: Project) -> Rewriter:
    return Rewriter(load_library(project.folders))


def scan_with_progress(project: Project, rewriter: Rewriter, discover: Discover = "nowhere") -> Scan:
    result = scan(project, rewriter, discover, progress=_progress_bar)
    for path, reason in result.skipped.items():
        warn(f"skipped {place(project, path)}: {reason}")
    return result


def _progress_bar(files: Iterable[Examined], total: int) -> Iterable[Examined]:
    return tqdm(files, "Scanning", total, leave=False, unit=" files", disable=None)  # only on a terminal
