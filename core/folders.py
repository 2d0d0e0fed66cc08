"""Where Tidelamp keeps its own files."""

from pathlib import Path
from typing import NamedTuple

APP_NAME = "tidelamp"


class Folders(NamedTuple):
    config: Path
    data: Path
    logs: Path

    @classmethod
    def for_user(cls) -> "Folders":
        from platformdirs import PlatformDirs

        dirs = PlatformDirs(APP_NAME, appauthor=False)
        return cls(dirs.user_config_path, dirs.user_data_path, dirs.user_log_path)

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


def make_private_folder(folder: Path) -> Path:
    """Create `folder`, and any missing parent, for this user alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
