"""A copy of the source, installed in a home folder, which a test may change or remove."""

import shutil
import sys
from contextlib import contextmanager

from support.headless import running_tray
from support.needs import ROOT
from tidelamp.core.version import VERSION

# Only the copy can be imported as the package, as after an ordinary installation.
LAUNCHER = """#!{python}
import sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in repr(finder)]
sys.path.insert(0, {site!r})
import tidelamp
tidelamp.__path__ = [{site!r} + "/tidelamp"]
from tidelamp.tray_app.entry import main
sys.exit(main())
"""


class Installation:
    def __init__(self, home):
        self.package, self.program = home / "site/tidelamp", home / "bin/tidelamp"
        self.program.parent.mkdir()
        self.program.write_text(LAUNCHER.format(python=sys.executable, site=str(self.package.parent)))
        self.program.chmod(0o755)
        self.install(VERSION)

    @contextmanager
    def running(self, user):
        with running_tray(user, "sh", "-c", 'exec "$0"', self.program) as tray:
            user.run("status")  # answered once it has loaded what it loads after the icon
            yield tray

    def install(self, version, *, without=None):
        shutil.rmtree(self.package, ignore_errors=True)
        for name in ("core", "icons", "tray_app"):
            shutil.copytree(ROOT / name, self.package / name)
        (self.package / "__init__.py").touch()
        (self.package / "core/version.py").write_text(f'VERSION = "{version}"\n')
        if without:
            (self.package / without).unlink()
