"""LXQt's idle timer. LXQt has no inhibitor, and before systemd 257 its suspend ignores logind's lock."""

import configparser
import os
from contextlib import suppress

import platformdirs

_FILE = "lxqt-powermanagement.conf"
_HIBERNATE, _SHUT_DOWN, _SUSPEND = "1", "3", "4"  # values of LXQt::Power::Action


def sleeps_when_idle() -> bool:
    """Whether this session is LXQt's, and is set to stop the machine when nobody uses it."""
    if "lxqt" not in os.environ.get("XDG_CURRENT_DESKTOP", "").lower():
        return False
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        folders = reversed([*platformdirs.PlatformDirs("lxqt", multipath=True).iter_config_paths()])
        settings.read((folder / _FILE for folder in folders), "latin-1")
    actions = {
        settings.get("General", f"idleness{source}Action", fallback="") for source in ("AC", "Battery")
    }
    is_on = settings.get("General", "enableIdlenessWatcher", fallback="") == "true"
    return is_on and bool(actions & {_HIBERNATE, _SHUT_DOWN, _SUSPEND})
