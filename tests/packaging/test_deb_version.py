"""dpkg puts Tidelamp's versions in the same order as pip, so that apt offers each upgrade."""

import subprocess
from importlib import import_module
from itertools import pairwise

from support.needs import ROOT, need_programs

IN_ORDER = "0.2.0 0.3.0.dev0 0.3.0.dev1 0.3.0a1.dev0 0.3.0a1 0.3.0b1 0.3.0rc1 0.3.0 0.3.0.post1 0.3.1.dev0"


def test_a_development_version_sorts_before_its_release(monkeypatch):
    need_programs("dpkg")
    monkeypatch.syspath_prepend(ROOT / "packaging")
    spell = import_module("build_deb").debian_version
    for older, newer in pairwise(f"{spell(version)}-1+debian12" for version in IN_ORDER.split()):
        assert subprocess.run(["dpkg", "--compare-versions", older, "lt", newer]).returncode == 0, older
