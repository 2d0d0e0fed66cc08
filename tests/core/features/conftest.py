import time

import pytest

from tidelamp.core.features.workspaces.registry import Workspaces


@pytest.fixture
def workspace(folders, tmp_path):
    (tmp_path / "orbit").mkdir()
    return Workspaces(folders).add(tmp_path / "orbit")


@pytest.fixture
def berlin():
    """Local time an hour ahead of UTC, and two in summer."""
    if not hasattr(time, "tzset"):
        pytest.skip("a process cannot change its time zone here")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()
