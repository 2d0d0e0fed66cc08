"""The features. Each is a folder here whose `feature.py` has `FEATURE`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..store import settings_file
from ..store.settings import Settings

if TYPE_CHECKING:
    from ..engine.feature import Feature

# In the order of a tick: each sees the new state of those above it.
FEATURES = (
    "battery",
    "machine",
    "workspaces",
    "checkout",
    "journal",
    "agents",
    "power",
    "drain",
    "cycle",
    "felt",
    "pause",
    "reminders",
    "patterns",
    "recap",
    "history",
    "icon",
)


def all_features() -> "list[type[Feature]]":
    return [import_module(f".{name}.feature", __package__).FEATURE for name in FEATURES]


def all_parts() -> list[object]:
    return [part for feature in all_features() for part in feature.parts]


def load_settings(path: Path) -> settings_file.LoadedSettings:
    """Checked against every feature, which a command has to import only if the user has set something."""
    return settings_file.load_settings(path, all_parts)


def require_settings(path: Path) -> Settings:
    """The settings, or an `InputError` for the first mistake in them."""
    settings, problems = load_settings(path)
    if problems:
        raise InputError(problems[0])
    return settings
