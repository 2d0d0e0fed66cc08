"""What every action starts with."""

from ....core.features.patterns.project import Project
from ..command import Command
from ..output import warn


def open_project(command: Command) -> Project:
    command.settings()
    return Project(command.folders, command.path, warn)
