"""What each command is given: its arguments, and its ways to the settings, the store and the tray."""

from argparse import Namespace
from functools import cached_property

from ...core.engine.view import Report
from ...core.features.catalogue import sound_settings
from ...core.store.database import Store
from ...core.store.settings import Settings
from ...core.system.folders import Folders
from ..service.client import notify_tray
from ..service.live import current_report
from .output import print_json, warn


class Command(Namespace):
    """The parsed arguments are its attributes."""

    @cached_property
    def folders(self) -> Folders:
        return Folders.for_user()

    def settings(self) -> Settings:
        """Return the settings. A mistake in their file ends the command."""
        return sound_settings(self.folders)

    def store(self) -> Store:
        store = Store(self.folders.database)
        warn(store.notice)
        return store

    def report(self, *, submenus: bool = True) -> Report:
        """Return what the menu shows."""
        self.settings()
        return current_report(self.folders, submenus=submenus)

    def look(self, *, submenus: bool = True) -> Report:
        """Return what the menu shows, and print its warnings."""
        report = self.report(submenus=submenus)
        warn(*report.data["warnings"])
        return report

    def notify_tray(self) -> None:
        """Have a running tray look at its files now."""
        notify_tray(self.folders)

    def answer(self, data: object, *lines: str) -> None:
        """Print `data` if `--json` was given, and otherwise the lines."""
        if self.json:
            print_json(data)
        else:
            print(*lines, sep="\n")
