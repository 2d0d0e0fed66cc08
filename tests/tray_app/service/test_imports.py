"""The tray's own code does not load what only another system or an XEmbed tray needs."""

import subprocess
import sys

from support.needs import linux_only

PROGRAM = """
import sys
from tidelamp.tray_app.service import app
app.tray_class()
print(*sys.modules)
"""


@linux_only
def test_the_linux_tray_leaves_out_what_it_does_not_use():
    loaded = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split()
    assert "tidelamp.tray_app.backends.linux.tray" in loaded
    assert {"plistlib", "html", "pystray", "tidelamp.tray_app.backends.linux.xembed"}.isdisjoint(loaded)
