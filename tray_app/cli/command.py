"""What the user typed, and what commands reach for. Each part loads only in a command that uses it."""

from argparse import Namespace
from functools import cached_property
from typing import TYPE_CHECKING

from ...core.features.catalogue import sound_settings
from ...core.store.settings import Settings
from ...core.system.folders import Folders
from ..service.client import notify_tray
from .output import print_json, warn

if TYPE_CHECKING:
    from ...core.engine.report import Report
    from ...core.store.database import Store


class Command(Namespace):
    """Its attributes are the arguments."""

    @cached_property
    def folders(self) -> Folders:
        return Folders.for_user()

    def settings(self) -> Settings:
        """A mistake in the file ends the command."""
        return sound_settings(self.folders)

    def store(self) -> "Store":
        from ...core.store.database import Store

        store = Store(self.folders.database)
        warn(store.notice)
        return store

    def report(self, *, submenus: bool = True) -> "Report":
        """What the menu shows."""
        from ..service.live import current_report

        self.settings()
        return current_report(self.folders, submenus=submenus)

    def look(self, *, submenus: bool = True) -> "Report":
        """The report, with its warnings told."""
        report = self.report(submenus=submenus)
        warn(*report.data["warnings"])
        return report

    def notify_tray(self) -> None:
        """Have a running tray look at its files now."""
        notify_tray(self.folders)

    def answer(self, data: object, *lines: str) -> None:
        """For a command with `--json`."""
        if self.json:
            print_json(data)
        else:
            print(*lines, sep="\n")
