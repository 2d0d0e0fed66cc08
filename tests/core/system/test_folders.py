import pytest
from platformdirs import PlatformDirs

from support.needs import linux_only
from tidelamp.core.system.folders import Folders

pytestmark = linux_only

VARIABLES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


@pytest.mark.parametrize("value", [None, "", " ", "/srv/my files/", "/srv/café"])
def test_the_folders_are_those_that_the_first_release_got_from_platformdirs(monkeypatch, value):
    for name in VARIABLES:
        monkeypatch.delenv(name) if value is None else monkeypatch.setenv(name, value)
    dirs = PlatformDirs("tidelamp", appauthor=False)
    assert Folders.for_user() == (dirs.user_config_path, dirs.user_data_path, dirs.user_log_path)


def test_a_relative_variable_does_not_make_the_folders_follow_the_current_one(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in VARIABLES:
        monkeypatch.setenv(name, "relative")
    usual = (".config/tidelamp", ".local/share/tidelamp", ".local/state/tidelamp/log")
    assert Folders.for_user() == tuple(tmp_path / each for each in usual)
