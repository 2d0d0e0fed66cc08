"""Tidelamp installed by pip into a throw-away environment, with no network."""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from importlib.metadata import distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.needs import ROOT, missing, need_programs


class Install:
    def __init__(self, folder):
        self.folder = folder
        self.scripts = folder / "bin"
        self.python = self.scripts / "python"
        self.packages = folder / "lib/python{}.{}/site-packages".format(*sys.version_info)

    @classmethod
    def empty(cls, folder):
        """It borrows the tests' libraries but not their .pth files, so an editable Tidelamp is unseen."""
        venv.create(folder, symlinks=True)
        install = cls(folder)
        borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
        (install.packages / "borrowed.pth").write_text("\n".join(borrowed), "utf-8")
        return install

    def take(self, source):
        """Install from `source`, in place of what is there."""
        absent = _absent_libraries(source)
        assert not absent, f"{source.name} needs {absent}; install that, or add it to the test group"
        how = "--force-reinstall" if (self.packages / "tidelamp").exists() else "--ignore-installed"
        offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
        self._python("-m", "pip", "--isolated", "install", *offline, how, source)
        self._check_that_it_runs(source)

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Install(folder)

    def _check_that_it_runs(self, source):
        found = self._python("-c", "import tidelamp.core; print(tidelamp.core.__path__[0])").strip()
        assert found == str(self.packages / "tidelamp/core"), f"another Tidelamp is in the way: {found}"
        for file in (self.packages / "tidelamp").rglob("*.py"):
            original = source / file.relative_to(self.packages / "tidelamp")
            assert original.is_file() and original.read_bytes() == file.read_bytes(), f"{file} is foreign"

    def _python(self, *arguments):
        done = subprocess.run([self.python, "-I", *arguments], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def released_source(commit, folder):
    need_programs("git")
    archive = folder.with_suffix(".tar")
    if _git("archive", "--output", archive, commit).returncode:
        missing(f"the release {commit} is not in this checkout's history; run `git fetch --unshallow`")
    with tarfile.open(archive) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    return folder


def current_source(folder):
    """The working tree as it stands, copied because a build leaves files behind."""
    listed = _git("ls-files", "-z", "--cached", "--others", "--exclude-standard", check=True).stdout
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def _absent_libraries(source):
    project = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    needed = map(Requirement, project["dependencies"] + extras)
    names = {canonicalize_name(each.name) for each in needed if not each.marker or each.marker.evaluate()}
    return sorted(names - {"tidelamp"} - {canonicalize_name(each.name) for each in distributions()})


def _git(*arguments, **options):
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, encoding="utf-8", **options)
