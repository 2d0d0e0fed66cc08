"""What every action starts with."""

import argparse

from ....core.features.catalogue import require_settings
from ....core.features.patterns.project import Project
from ....core.folders import Folders
from ..output import warn


def open_project(options: argparse.Namespace) -> Project:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    return Project(folders, options.path, warn)
