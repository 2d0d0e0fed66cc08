"""How a command reads the body."""

from ...core.engine.report import Report
from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from ..service.live import current_report
from .output import warn


def look(*, submenus: bool = True) -> Report:
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    report = current_report(folders, submenus=submenus)
    for warning in report.data["warnings"]:
        warn(warning)
    return report
