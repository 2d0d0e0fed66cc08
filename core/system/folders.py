"""Where Tidelamp keeps its own files."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from platformdirs import PlatformDirs

from .data_folder import APP_NAME
from .data_folder import make_private_folder as make_private_folder  # SHIM


class Folders(NamedTuple):
    config: Path
    data: Path
    logs: Path

    @classmethod
    def for_user(cls) -> "Folders":
        if sys.platform == "darwin":
            own = cls.in_library()
            config, data = (_xdg_folder(name) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"))
            # An earlier folder serves until it has been moved, as while an older tray runs in it.
            return own._replace(
                config=config if config and is_apart(config, own.config) else own.config,
                data=data if data and is_apart(data, own.data) else own.data,
            )
        dirs = PlatformDirs(APP_NAME, appauthor=False)
        return cls(dirs.user_config_path, dirs.user_data_path, dirs.user_log_path)

    @classmethod
    def in_library(cls) -> "Folders":
        """On macOS. Some versions of platformdirs follow `XDG_*` there, which launchd never passes on."""
        support = Path.home() / "Library/Application Support" / APP_NAME
        return cls(support, support, Path.home() / "Library/Logs" / APP_NAME)

    @classmethod
    def under(cls, root: Path) -> "Folders":
        return cls(root / "config", root / "data", root / "logs")

    @property
    def settings_file(self) -> Path:
        return self.config / "settings.toml"

    @property
    def database(self) -> Path:
        return self.data / "tidelamp.db"

    @property
    def log_file(self) -> Path:
        return self.logs / "tidelamp.log"


def earlier_mac_folders() -> list[Path]:
    """Where the first release may have stored things from a terminal. The login tray can only guess."""
    named = [_xdg_folder("XDG_DATA_HOME"), _xdg_folder("XDG_CONFIG_HOME")]
    usual = [Path.home() / ".local/share" / APP_NAME, Path.home() / ".config" / APP_NAME]
    guessed = usual if is_apart(usual[0], Folders.in_library().data) else []
    return list(dict.fromkeys(filter(None, named + guessed)))


def being_moved(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.moving")


def is_apart(folder: Path, own: Path) -> bool:
    """It exists, and is no other name for `own`."""
    return os.path.isdir(folder) and not (os.path.isdir(own) and folder.samefile(own))


def as_others_see(path: Path) -> Path:
    """The Microsoft Store's Python keeps what it writes under AppData in a place that only it sees there."""
    return Path(os.path.realpath(path)) if sys.platform == "win32" else path


def _xdg_folder(variable: str) -> Path | None:
    base = os.environ.get(variable, "")
    return Path(base, APP_NAME) if os.path.isabs(base) else None
