"""What only Windows' own C runtime and paths can show."""

import os
import subprocess
import sys

from support.needs import windows_only
from tidelamp.tray_app.desktop.screen import open_path

pytestmark = windows_only

# The runtime reads TZ where it would read the system's zone, and keeps either in the same way.
_TRAVEL = """
import os, time
from tidelamp.core.formats.times import reread_time_zone
hours = [time.localtime(43200).tm_hour]
os.environ["TZ"] = "JST-9"
hours.append(time.localtime(43200).tm_hour)
reread_time_zone()
print(*hours, time.localtime(43200).tm_hour)
"""


def test_a_new_time_zone_counts_once_it_is_read_again():
    said = subprocess.check_output(
        [sys.executable, "-c", _TRAVEL], env=os.environ | {"TZ": "UTC0"}, input=b""
    )
    assert said.split() == [b"12", b"12", b"21"]


def test_other_programs_get_the_place_where_a_file_really_is(tmp_path, monkeypatch):
    (real := tmp_path / "LocalCache.html").touch()
    opened = []
    monkeypatch.setattr(os.path, "realpath", lambda *_, **__: str(real))  # as under the Store's Python
    monkeypatch.setattr(os, "startfile", opened.append)
    open_path(tmp_path / "history.html")
    assert opened == [str(real)]
