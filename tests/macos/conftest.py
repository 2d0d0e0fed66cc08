import sys

import pytest

from support.mac import stand_in_mac


@pytest.fixture
def mac(home, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the stand-in for macOS is built on Linux")
    with stand_in_mac(home, monkeypatch) as machine:
        yield machine
