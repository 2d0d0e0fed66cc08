"""What every action starts with."""

import argparse

from ....core.features.catalogue import require_settings
from ....core.features.patterns.project import Project
from ....core.features.patterns.scan import Discover, ScanResult, scan
from ....core.folders import Folders
from ..output import warn
from .showing import place


def open_project(options: argparse.Namespace) -> Project:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    return Project(folders, options.path, warn)


def scan_and_warn(project: Project, discover: Discover = "nowhere") -> ScanResult:
    result = scan(project, discover)
    for path, reason in result.skipped.items():
        warn(f"skipped {place(project, path)}: {reason}")
    return result
