"""A real X server that, like every login's, lets in only those who have its cookie."""

import socket
import struct
import subprocess
from contextlib import contextmanager

from support.needs import linux_only, need_programs
from tidelamp.core.features.machine.presence import idle_seconds

pytestmark = linux_only

COOKIE = bytes(range(16))


def authority(*entries):
    """An Xauthority file, with a display's number and a cookie in each entry."""
    return b"".join(
        b"\x01\x00"  # for a local connection
        + b"".join(
            struct.pack(">H", len(field)) + field
            for field in (socket.gethostname().encode(), number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
        )
        for number, cookie in entries
    )


@contextmanager
def x_server(folder):
    need_programs("Xvfb")
    (folder / "server").write_bytes(authority(("", COOKIE)))
    command = ["Xvfb", "-displayfd", "1", "-auth", folder / "server", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def test_idle_time_needs_the_cookie_and_outlasts_a_restart_of_the_server(tmp_path, monkeypatch, capfd):
    cookies = tmp_path / "client"
    monkeypatch.setenv("XAUTHORITY", str(cookies))
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with x_server(tmp_path) as number:
        monkeypatch.setenv("DISPLAY", f":{number}")
        for refused in (b"", authority(("9999", COOKIE), (number, bytes(16)))):
            cookies.write_bytes(refused)
            assert idle_seconds() is None
        cookies.write_bytes(authority(("9999", bytes(16)), (number, COOKIE)))
        assert idle_seconds() >= 0
    with x_server(tmp_path) as number:
        monkeypatch.setenv("DISPLAY", f":{number}")
        cookies.write_bytes(authority((number, COOKIE)))
        assert idle_seconds() >= 0
        monkeypatch.setenv("DISPLAY", f"localhost:{number}")
        assert idle_seconds() is None
    assert capfd.readouterr().out == ""
