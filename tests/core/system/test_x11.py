"""A real X server that, like every login's, lets in only those who have its cookie."""

import struct
import subprocess

import pytest

from support.needs import linux_only, need_programs
from tidelamp.core.system.x11 import open_display

pytestmark = linux_only

COOKIE = bytes(range(16))


def authority(*entries):
    """An Xauthority file, with a display's number and a cookie in each entry."""
    return b"".join(
        b"\xff\xff"  # for any address
        + b"".join(
            struct.pack(">H", len(field)) + field
            for field in (b"", number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
        )
        for number, cookie in entries
    )


@pytest.fixture(scope="module")
def number(tmp_path_factory):
    need_programs("Xvfb")
    file = tmp_path_factory.mktemp("x11") / "authority"
    file.write_bytes(authority(("", COOKIE)))
    command = ["Xvfb", "-displayfd", "1", "-auth", file, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.mark.parametrize("is_known", [True, False])
def test_the_cookie_is_found_behind_those_of_other_logins(number, home, monkeypatch, is_known):
    others = [("9999", COOKIE), (number, bytes(16))]
    (home / ".Xauthority").write_bytes(authority(*others, *[(number, COOKIE)] * is_known))
    monkeypatch.delenv("XAUTHORITY", raising=False)
    monkeypatch.setenv("DISPLAY", f":{number}")
    display = open_display()
    assert (display is not None) is is_known
    if display:
        assert display.extension(b"MIT-SCREEN-SAVER")
        display.close()
