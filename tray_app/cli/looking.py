"""How a command reads the body."""

from ...core.folders import Folders
from ...core.store.settings_file import require_settings
from ..report import Report
from ..service.live import current_report
from .output import warn


def look() -> Report:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    report = current_report(folders)
    for warning in report.data["warnings"]:
        warn(warning)
    return report
